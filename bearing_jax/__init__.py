"""Clean rolling-bearing vibration and say what is wrong with the bearing.

Names are loaded on first use, so importing the package does not import JAX.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

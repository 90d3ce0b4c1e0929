"""Feature extractors by name. Model files store these names."""

from bearing_jax.core.validation import check_choice
from bearing_jax.learning.features.extractor import Extractor
from bearing_jax.learning.features.orders import OrderFeatures
from bearing_jax.learning.features.orders_v1 import OrderFeaturesV1
from bearing_jax.learning.features.windows import WindowFeatures

EXTRACTORS: dict[str, type[Extractor]] = {
    "spectrum": WindowFeatures,
    "spectrum+envelope": WindowFeatures,
    "time": WindowFeatures,
    "orders": OrderFeatures,
    "orders-v1": OrderFeaturesV1,
}


def find_extractor(features: str) -> type[Extractor]:
    """Return the class that makes the features of this name."""
    check_choice("features", features, EXTRACTORS)
    return EXTRACTORS[features]

"""Order features: the families of lines at each fault's rate, whatever the machine."""

from typing import ClassVar

import jraph
import numpy as np

from bearing_jax.learning.features.comb_columns import COLUMNS, Signs, columns_of, signs_of
from bearing_jax.learning.features.combs import measure_block
from bearing_jax.learning.features.turns import TurnFeatures
from bearing_jax.learning.graphs import nodes_by_graph
from bearing_jax.machine.bearings import Orders
from bearing_jax.signal.envelope_spectra import BANKS
from bearing_jax.speed.speed import Speed

SHAPE_SCALE = 0.4  # brings the distances between blocks to the limits of `familiarity`
STRONGEST = 4.0


class OrderFeatures(TurnFeatures):
    """The second version, which is built on the detector's measures."""

    DEFAULTS: ClassVar = TurnFeatures.DEFAULTS | {"width": 32, "epochs": 4}
    TRANSFERS = True

    @property
    def size(self) -> int:
        """The length of a node's vector."""
        return COLUMNS

    @property
    def shape_size(self) -> int:
        """The number of a block's `Signs`."""
        return self._rows(signs_of(np.zeros((1, 1, COLUMNS)))).shape[1]

    def of_block(self, block: np.ndarray, fs: float, speed: Speed, orders: Orders) -> np.ndarray:
        """Measure the block's combs, and describe each band by them."""
        return columns_of(measure_block(block, fs, speed, orders))

    def shapes(self, blocks: object, graphs: jraph.GraphsTuple) -> np.ndarray:
        """Return how strongly each graph shows each fault, and anything else."""
        return self._rows(signs_of(np.asarray(nodes_by_graph(graphs))))

    def node_names(self, block: int, fs: float | None) -> list[str]:
        """Name each band by its frequencies."""
        assert fs
        names = []
        for bank in BANKS:
            width = fs / 2 / bank.narrowing
            tones = ", with tones" if bank.keeps_tones else ""
            lows = np.arange(bank.bands) * width / bank.overlap
            names += [f"{low:.0f} to {low + width:.0f} Hz{tones}" for low in lows]
        return names

    @staticmethod
    def _rows(signs: Signs) -> np.ndarray:
        columns = signs.scores / 20, 5 * signs.depths, signs.unexplained / 20, signs.kurtosis / 5
        # Past some strength, a stronger fault is no stranger.
        return SHAPE_SCALE * np.log1p(np.column_stack(columns).clip(max=STRONGEST), dtype=float)

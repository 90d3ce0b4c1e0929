"""The one path from samples to graphs, for training and prediction alike."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import jax
import jraph
import numpy as np

from bearing_jax.core.errors import InputError
from bearing_jax.core.progress import Progress, silent
from bearing_jax.core.validation import check_count, check_positive
from bearing_jax.denoising.settings import Denoiser
from bearing_jax.learning.features.extractor import Extractor
from bearing_jax.learning.features.registry import find_extractor
from bearing_jax.learning.features.turns import FEWEST_TURNS
from bearing_jax.learning.graphs import nodes_by_graph, sensor_graphs
from bearing_jax.machine.bearings import Orders, checked_orders
from bearing_jax.signal.resampling import resample
from bearing_jax.speed.order_tracking import order_track
from bearing_jax.speed.speed import OperatingPoint

log = logging.getLogger(__name__)

SHORTEST_WINDOW = 32

_sensor_graphs = jax.jit(sensor_graphs, static_argnums=(1, 2))


@dataclass(frozen=True)
class Pipeline:
    """How a recording is cut into blocks, and each block made into one graph.

    With order features a block is some turns of the shaft, and its nodes are frequency bands.
    With the others it is denoised, and its nodes are windows.

    Attributes:
        window: The samples in a window.
        hop: The samples from one window's start to the next.
        nodes: The nodes in a graph. Order features always have 32.
        neighbours: How many of its nearest nodes each node is linked to.
        features: "spectrum", "spectrum+envelope", "time", "orders", or "orders-v1" for the order
            features of older model files.
        denoiser: What denoises each block, or None. Order features use none.
        fs: The rate in Hz that recordings are brought to. If it is None, training on windows
            takes the lowest in its data.
        track_speed: Whether to apply order tracking first. Order features always do.
        turns: The turns of the shaft in a block of order features.
        orders: The bearing's fault orders, for recordings that state none.
        sensors: The channels that make one graph together. Empty for a model of one channel.

    Example:
        >>> import bearing_jax as bj
        >>> pipeline = bj.Pipeline(features="spectrum", denoiser=None)
        >>> blocks = pipeline.cut(bj.simulate(seconds=2).signal)
        >>> pipeline.graphs(blocks).nodes.shape
        (20, 409)
    """

    window: int = 1024
    hop: int = 1024
    nodes: int = 10
    neighbours: int = 5
    features: str = "spectrum+envelope"
    denoiser: Denoiser | None = field(default_factory=Denoiser)
    fs: float | None = None
    track_speed: bool = False
    turns: int = 96
    orders: Orders | None = None
    sensors: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for name, value in self.extractor.FIXED.items():
            object.__setattr__(self, name, value)
        object.__setattr__(self, "sensors", tuple(self.sensors))
        if self.orders is not None:
            object.__setattr__(self, "orders", checked_orders(self.orders))
        check_count("window", self.window, SHORTEST_WINDOW, 2**20)
        check_count("hop", self.hop, 1, 2**20)
        check_count("nodes", self.nodes, 1, 1024)
        check_count("neighbours", self.neighbours, 0, self.nodes - 1)
        check_count("turns", self.turns, FEWEST_TURNS, 384)
        if self.fs is not None:
            check_positive("fs", self.fs)

    @property
    def extractor(self) -> Extractor:
        """What makes its kind of features."""
        return find_extractor(self.features)(self)

    @property
    def block(self) -> int:
        """The samples behind one graph of windows."""
        return self.window + (self.nodes - 1) * self.hop

    @property
    def graph_size(self) -> int:
        """The nodes in a graph, over all its sensors."""
        return self.nodes * max(len(self.sensors), 1)

    @property
    def feature_size(self) -> int:
        """The length of a node's vector. A window's ends with which sensor it is from."""
        return self.extractor.size + self._sensor_marks.shape[1]

    @property
    def _sensor_marks(self) -> np.ndarray:
        # Order features are meant for other machines, where the sensors lie differently.
        count = 0 if self.extractor.NEEDS_BEARING else len(self.sensors)
        marks = np.eye(max(len(self.sensors), 1), count, dtype=np.float32)
        return np.repeat(marks, self.nodes, axis=0)

    def check(self, point: OperatingPoint) -> None:
        """Raise `InputError` if `point` lacks a rate, speed or bearing that is needed."""
        extractor = self.extractor
        who = f"{extractor.NAME} need" if extractor.NEEDS_BEARING else "following the speed needs"
        if self.track_speed and not (point.fs and point.speed):
            raise InputError(f"{who} the sample rate and the speed; give --fs and --rpm")
        if extractor.NEEDS_BEARING and not (point.orders or self.orders):
            raise InputError(f"{who} the bearing; give --bearing or --orders")

    def check_sensors(self, count: int) -> None:
        """Refuse data with another number of sensors. Zero stands for one plain signal."""
        if count != len(self.sensors):
            wanted = f"the sensors {', '.join(self.sensors)}" if self.sensors else "one signal"
            raise InputError(f"the model reads {wanted}, and this has {count or 1}")

    def check_rates(self, rates: Mapping[str, float | None]) -> None:
        """Log which sample rates will be changed, and refuse unknown ones.

        Args:
            rates: Each recording's rate in Hz, by its name.
        """
        if self.fs is None:
            return
        for source, rate in rates.items():
            if rate is None:
                raise InputError(
                    f"{source}: no sample rate, and the model works at {self.fs:g} Hz; "
                    "give it with --fs or in the manifest"
                )
        if others := sorted({rate for rate in rates.values() if rate and rate != self.fs}):
            listing = " and ".join(f"{rate:g}" for rate in others)
            log.info("Resampling %s Hz to %g Hz.", listing, self.fs)

    def condition(
        self, samples: np.ndarray, point: OperatingPoint
    ) -> tuple[np.ndarray, OperatingPoint]:
        """Bring a signal to a steady speed and to the pipeline's rate, where it asks for those.

        Args:
            samples: One signal, or several sensors' as (samples, sensors).
            point: How it was recorded.

        Returns:
            The new samples, and their operating point.
        """
        self.check(point)
        rows = np.atleast_2d(samples.T)
        if self.track_speed:
            assert point.fs and point.speed
            rows, steady = order_track(rows, point.fs, point.speed)
            point = point._replace(speed=steady)
        resampled = [resample(row, point.fs, self.fs) for row in rows]
        samples = resampled[0] if samples.ndim == 1 else np.stack(resampled, axis=1)
        return samples, point._replace(fs=self.fs or point.fs)

    def cut(
        self,
        samples: np.ndarray,
        count: int = 1,
        *,
        exactly: bool = False,
        point: OperatingPoint = OperatingPoint(),
    ) -> list[np.ndarray]:
        """Cut a signal into as many evenly spread blocks as fit.

        Args:
            samples: One signal, as `condition` returns it.
            count: The fewest blocks wanted. They overlap to reach it.
            exactly: Whether to stop at `count` where more would fit.
            point: Its operating point, which order features need.

        Returns:
            The blocks. Fewer samples than a block make one short block, whose windows overlap more.
        """
        self.check(point)
        shortest, whole = self.extractor.lengths(point)
        if len(samples) < shortest:
            raise InputError(
                f"{len(samples)} samples at the model's rate are fewer than "
                f"{self.extractor.SHORTEST} {shortest}"
            )
        spare = max(len(samples) - whole, 0)
        if not exactly:
            count = max(round(len(samples) / whole), count, 1)
        starts = np.linspace(0, spare, min(count, spare + 1)).astype(int)
        return [samples[start : start + whole] for start in starts]

    def graphs(
        self,
        blocks: Sequence[np.ndarray],
        progress: Progress = silent,
        points: Sequence[OperatingPoint] = (),
    ) -> jraph.GraphsTuple:
        """Make one graph of each block, independently of the others.

        Args:
            blocks: The samples behind each graph.
            progress: Called with the stage, the blocks done and their total.
            points: Each block's operating point, which order features need.

        Returns:
            The graphs, with `nodes` of shape (blocks * nodes, features).
        """
        extractor = self.extractor
        sensors = max(len(self.sensors), 1)
        signals = [row for block in blocks for row in np.atleast_2d(np.transpose(block))]
        done = 0

        def on_blocks(count: int) -> None:
            nonlocal done
            done += count
            progress(extractor.STAGE, done, len(signals))

        each_point = [point for point in points for _ in range(sensors)]
        features = np.stack(extractor.extract(signals, each_point, on_blocks))
        features = features.reshape(len(blocks), self.graph_size, -1)
        if self.sensors:
            marks = np.tile(self._sensor_marks, (len(blocks), 1, 1))
            features = np.concatenate([features, marks], axis=2)
        return self.linked(features)

    def pooled(self, graphs: jraph.GraphsTuple) -> np.ndarray:
        """Return one vector for each graph, as a forest or a regression takes them."""
        return self.extractor.pooled(np.asarray(nodes_by_graph(graphs)))

    def linked(self, features: np.ndarray) -> jraph.GraphsTuple:
        """Make graphs of (graphs, nodes, size) features."""
        return _sensor_graphs(features, self.neighbours, max(len(self.sensors), 1))

"""Everything that decides how a model is trained, by default and in each paper."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any

import flax.linen as nn

from bearing_jax.core.errors import InputError
from bearing_jax.core.validation import changed, check_choice, check_count
from bearing_jax.denoising import settings as denoising
from bearing_jax.denoising.settings import Denoiser
from bearing_jax.learning.features.extractor import Extractor
from bearing_jax.learning.features.registry import find_extractor
from bearing_jax.learning.fit import TrainConfig
from bearing_jax.learning.models import registry
from bearing_jax.learning.pipeline import Pipeline
from bearing_jax.learning.splits import CHOICES


@dataclass(frozen=True)
class Recipe:
    """All the settings of a training run. `recipe_for` makes one.

    Attributes:
        pipeline: How recordings become graphs.
        config: The optimizer and its schedule.
        sizes: The model's fields, where they differ from its class's defaults.
        split: "auto", "bearing", "recording", "time" or "random".
        held_out: The share kept for validation, and as much again for the test. With 0, all the
            data is trained on.
        graphs_per_class: The fewest training graphs of each class. Blocks overlap to reach it.
        augment: Whether to vary each training block's speed and spectrum at random.
        total_graphs: The graphs in all three parts together, in place of `graphs_per_class`.
        simulated: Whether training on order features adds simulated machines.
    """

    pipeline: Pipeline = field(default_factory=Pipeline)
    config: TrainConfig = field(default_factory=TrainConfig)
    sizes: dict[str, Any] = field(default_factory=dict)
    split: str = "auto"
    held_out: float = 0.2
    graphs_per_class: int = 32
    augment: bool = False
    total_graphs: int | None = None
    simulated: bool = True

    def __post_init__(self) -> None:
        check_choice("split", self.split, CHOICES)
        check_count("graphs_per_class", self.graphs_per_class, 1, 1_000_000)
        if self.total_graphs is not None:
            check_count("total_graphs", self.total_graphs, 1, 10_000_000)
        if not 0 <= self.held_out <= 1 / 3:
            raise InputError(f"held_out must be from 0 to 1/3, got {self.held_out}")

    def module(self, kind: type[nn.Module], classes: int = 2) -> nn.Module:
        """Build a model of the class `kind` with these sizes, for that many classes."""
        return registry.build(kind, classes, self.pipeline.graph_size, self.sizes)


PRESETS = {
    "default": Recipe(augment=True),
    "paper-1": Recipe(
        pipeline=Pipeline(features="spectrum", denoiser=denoising.PRESETS["paper"]),
        config=TrainConfig(optimizer="sgd", learning_rate=0.01, epochs=100, batch_size=64),
        sizes={"width": 2048, "depth": 2, "dense_width": 1024, "dense_depth": 2},
        split="random",
        graphs_per_class=1,
    ),
    "paper-2": Recipe(
        pipeline=Pipeline(
            window=512, hop=256, nodes=7, neighbours=3, features="spectrum", denoiser=None
        ),
        config=TrainConfig(optimizer="adam", learning_rate=3e-4, epochs=50, batch_size=32),
        sizes={"width": 96, "pool": True},
        split="random",
        held_out=0.1,
        total_graphs=10_000,
    ),
}
PRESET_NAMES = ("default", "paper", "paper-1", "paper-2")
_IN_SECOND_PAPER = ("tagcn-transformer", "tagcn", "graph-transformer")
_OWN_WIDTH = ("cnn", "attention", "wdcnn")  # whose width is not a dense layer's
# WDCNN reads raw windows of this length, whatever the preset (Zhang et al., 2017).
_FOR_WDCNN = {"features": "time", "denoiser": "none", "window": 2048, "nodes": 5, "batch_size": 8}

# The keywords that `train` and `recipe_for` share, by what each changes. To `train`, `fs` and
# `orders` describe the data and not the pipeline, and so do `sensors`.
_OF_PIPELINE = [f.name for f in fields(Pipeline) if f.name not in ("fs", "orders", "sensors")]
_OF_CONFIG = [one.name for one in fields(TrainConfig)]
_OF_RECIPE = ["split", "held_out", "graphs_per_class", "augment", "total_graphs", "simulated"]
_OF_MODEL = ["width", "depth", "dense_width", "dropout", "pool"]
_OUTSIDE_MODEL = [*_OF_PIPELINE, *_OF_CONFIG, *_OF_RECIPE]
FITTING = [*_OF_CONFIG, *_OF_RECIPE]  # the settings that leave the features and the model alone
SETTINGS = [*_OUTSIDE_MODEL, *_OF_MODEL]


def recipe_for(
    model: str,
    preset: str = "default",
    *,
    fs: float | None = None,
    orders: Sequence[float] | None = None,
    features: str | None = None,
    denoiser: str | Denoiser | None = None,
    window: int | None = None,
    hop: int | None = None,
    nodes: int | None = None,
    neighbours: int | None = None,
    turns: int | None = None,
    track_speed: bool | None = None,
    width: int | None = None,
    depth: int | None = None,
    dense_width: int | None = None,
    dropout: float | None = None,
    pool: bool | None = None,
    optimizer: str | None = None,
    learning_rate: float | None = None,
    epochs: int | None = None,
    batch_size: int | None = None,
    split: str | None = None,
    held_out: float | None = None,
    augment: bool | None = None,
    graphs_per_class: int | None = None,
    total_graphs: int | None = None,
    simulated: bool | None = None,
    **model_fields: Any,
) -> Recipe:
    """Return a preset's settings for a model, with some changed. None is no change.

    Args:
        model: A built-in model's name, or "custom:Class" for your own, which takes no sizes and no
            augmentation from the preset.
        preset: "default", "paper-1", "paper-2", or "paper" for the paper that the model comes
            from. `gcn`, which is in both, takes the first.
        fs: The rate in Hz that recordings are brought to.
        orders: The bearing's fault orders, for recordings that state none.
        features, denoiser, window, hop, nodes, neighbours, turns, track_speed: How recordings
            become graphs, as in `train`.
        width, depth, dense_width, dropout, pool: The model's sizes, as in `train`.
        optimizer, learning_rate, epochs, batch_size: How it is fitted, as in `train`.
        split, held_out, augment, graphs_per_class, total_graphs, simulated: How the data is divided
            and drawn on, as in `train`.
        **model_fields: Other fields of the model, such as `heads`.

    Returns:
        The recipe, for `prepare` and `train_seeds`.

    Example:
        >>> import bearing_jax as bj
        >>> recipe = bj.recipe_for("tagcn", "paper", window=1024, hops=3)
        >>> recipe.pipeline.hop, recipe.sizes
        (512, {'width': 96, 'pool': True, 'hops': 3})
    """
    settings = given_settings(locals())
    check_choice("preset", preset, PRESET_NAMES)
    if preset == "paper":
        preset = "paper-2" if model in _IN_SECOND_PAPER else "paper-1"
    base = PRESETS[preset]
    if model == "wdcnn" and features in (None, "time"):
        settings = _FOR_WDCNN | settings
    extractor = find_extractor(settings.get("features", base.pipeline.features))
    if unused := unused_by(extractor, settings):
        raise InputError(f"{extractor.NAME} have no `{unused[0]}`")
    defaults = extractor.DEFAULTS if preset == "default" else {}
    if model != "gat":  # it was chosen for the GAT, and other models can do worse with it
        defaults = defaults | {"augment": False}
    settings = _only(defaults, _OUTSIDE_MODEL) | settings
    of_pipeline = _only(settings, _OF_PIPELINE) | {"fs": fs, "orders": orders}
    of_model = {name: value for name, value in settings.items() if name not in _OUTSIDE_MODEL}
    return replace(
        base,
        pipeline=_changed_pipeline(base.pipeline, of_pipeline),
        config=changed(base.config, _only(settings, _OF_CONFIG)),
        sizes=_preset_sizes(model, preset, _only(defaults, _OF_MODEL)) | of_model,
        **_only(settings, _OF_RECIPE),
    )


def given_settings(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Pick out the settings that are not None from the `locals()` of `train` or `recipe_for`."""
    settings = _only(arguments, SETTINGS) | arguments["model_fields"]
    return {name: value for name, value in settings.items() if value is not None}


def checked_recipe(kind: type[nn.Module], preset: str, settings: Mapping[str, Any]) -> Recipe:
    """Return the recipe for a model's class, refusing at once what that model cannot take."""
    name = registry.name_of(kind)
    recipe = recipe_for(name, preset, **settings)
    known = [*_OUTSIDE_MODEL, *registry.adjustable(kind)]
    for setting in recipe.sizes:
        check_choice(f"a setting of {name}", setting, known)
    recipe.module(kind)  # building it checks the sizes
    return recipe


def refitted(base: Recipe, settings: Mapping[str, Any]) -> Recipe:
    """Change how a recipe fits its model, for a model whose features and sizes are settled."""
    if fixed := [name for name in settings if name not in FITTING]:
        raise InputError(f"a model that is trained further keeps its `{fixed[0]}`")
    config = changed(base.config, _only(settings, _OF_CONFIG))
    return replace(base, config=config, **_only(settings, _OF_RECIPE))


def _only(settings: Mapping[str, Any], names: Collection[str]) -> dict[str, Any]:
    return {name: settings[name] for name in names if name in settings}


def unused_by(extractor: type[Extractor], settings: Mapping[str, Any]) -> list[str]:
    """List the given settings that mean nothing for these features."""
    return [name for name in extractor.UNUSED if settings.get(name) not in (None, "none")]


def _changed_pipeline(pipeline: Pipeline, changes: dict[str, Any]) -> Pipeline:
    if "denoiser" in changes:
        chosen = changes.pop("denoiser")
        denoiser = None if chosen == "none" else denoising.denoiser(chosen)
        pipeline = replace(pipeline, denoiser=denoiser)
    if "window" in changes:  # keep the windows' overlap
        changes.setdefault("hop", max(changes["window"] * pipeline.hop // pipeline.window, 1))
    if "nodes" in changes:
        changes.setdefault("neighbours", min(pipeline.neighbours, changes["nodes"] - 1))
    return changed(pipeline, changes)


def _preset_sizes(model: str, preset: str, for_features: dict[str, Any]) -> dict[str, Any]:
    """Those of the preset's sizes that suit this model."""
    if model.startswith(registry.CUSTOM):
        return {}
    sizes = PRESETS[preset].sizes | for_features
    if model in _OWN_WIDTH or (model in _IN_SECOND_PAPER and preset != "paper-2"):
        sizes.pop("width", None)
        sizes.pop("depth", None)
    if model == "gat" and preset == "paper-1":
        sizes["undirected"] = True
    return sizes

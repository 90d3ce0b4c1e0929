"""Models by name, and users' own from a file."""

import dataclasses
import inspect
import runpy
from collections.abc import Mapping
from numbers import Real
from pathlib import Path
from typing import Any

import flax.linen as nn
import jax
import numpy as np

from bearing_jax.core.errors import FileError, InputError
from bearing_jax.core.validation import check_choice
from bearing_jax.learning.models.attention import Attention
from bearing_jax.learning.models.cnn import CNN
from bearing_jax.learning.models.gat import GAT
from bearing_jax.learning.models.gcn import GCN
from bearing_jax.learning.models.graph_transformer import GraphTransformer
from bearing_jax.learning.models.mlp import MLP
from bearing_jax.learning.models.tagcn import TAGCN
from bearing_jax.learning.models.tagcn_transformer import TAGCNTransformer
from bearing_jax.learning.models.wdcnn import WDCNN

MODELS: dict[str, type[nn.Module]] = {
    "gat": GAT,
    "tagcn-transformer": TAGCNTransformer,
    "tagcn": TAGCN,
    "gcn": GCN,
    "graph-transformer": GraphTransformer,
    "mlp": MLP,
    "cnn": CNN,
    "attention": Attention,
    "wdcnn": WDCNN,
}
CUSTOM = "custom:"  # starts the name of a user's own model
_GIVEN_BY_US = ("classes", "block", "parent", "name")


def find(model: str | type[nn.Module]) -> type[nn.Module]:
    """Return a built-in model's class, a class itself, or the one named by "file.py:Class".

    The last runs that file, so it must come from the user and never from a model file.
    """
    if isinstance(model, str) and ".py:" not in model:
        check_choice("model (unless FILE.py:CLASS)", model, MODELS)
        return MODELS[model]
    found: Any = model
    if isinstance(model, str):
        file, _, name = model.rpartition(":")
        if not Path(file).is_file():
            raise FileError(f"{file}: no such file")
        found = runpy.run_path(file).get(name)
    is_module = isinstance(found, type) and issubclass(found, nn.Module)
    if not is_module or "classes" not in _fields(found):
        raise InputError(f"{model} is not a flax.linen.Module class with a field `classes`")
    return found


def name_of(kind: type[nn.Module]) -> str:
    """Return the name that a model file stores for this class."""
    names = {known: name for name, known in MODELS.items()}
    return names.get(kind, CUSTOM + kind.__name__)


def build(
    kind: type[nn.Module], classes: int, graph_size: int, sizes: Mapping[str, Any]
) -> nn.Module:
    """Make a module for graphs of `graph_size` nodes, with `sizes` as its other fields."""
    for name in sizes:
        check_choice(f"a setting of {name_of(kind)}", name, adjustable(kind))
    given = {"classes": classes}
    if "block" in _fields(kind):
        given["block"] = graph_size
    # JSON has only lists, and jit needs a module's fields hashable.
    hashable = {
        name: tuple(value) if isinstance(value, list) else value for name, value in sizes.items()
    }
    try:
        inspect.signature(kind.__call__).bind("self", "graphs", train=False)
        return kind(**given, **hashable)
    except TypeError as error:
        raise InputError(
            f"cannot use {name_of(kind)}: {error}. A model's fields other than `classes` need "
            "defaults, and it is called as model(graphs, train=...)"
        ) from error


def adjustable(kind: type[nn.Module]) -> list[str]:
    """Return the names of the fields that a user may set."""
    return [name for name in _fields(kind) if name not in _GIVEN_BY_US]


def sizes_of(module: nn.Module) -> dict[str, Any]:
    """Return every setting, so that a saved model outlives a changed default."""
    defaults = {field.name: field.default for field in dataclasses.fields(module)}
    sizes = {}
    for name in adjustable(type(module)):
        value = getattr(module, name)
        if all(isinstance(leaf, Real | str | np.bool_) for leaf in jax.tree.leaves(value)):
            sizes[name] = value
        elif value is not defaults[name]:
            raise InputError(f"a model file cannot hold `{name}`; make it the class's default")
    return sizes


def _fields(kind: type[nn.Module]) -> list[str]:
    return [field.name for field in dataclasses.fields(kind)]

"""A model as one `.npz` archive: a JSON manifest and plain arrays. Opening one runs no code."""

import json
import os
import zipfile
from dataclasses import asdict, replace
from pathlib import Path
from tokenize import TokenError
from typing import Any

import flax.linen as nn
import numpy as np
from flax.traverse_util import flatten_dict, unflatten_dict

from bearing_jax.core.errors import BearingError, FileError, InputError, error_context
from bearing_jax.core.validation import check_positive
from bearing_jax.denoising.settings import VERSION_1_NOISE, Denoiser
from bearing_jax.io.outputs import check_outputs
from bearing_jax.learning.classifier import Classifier, Scaling
from bearing_jax.learning.familiarity import Familiarity
from bearing_jax.learning.fit import Curves, variable_shapes
from bearing_jax.learning.memory import Seen
from bearing_jax.learning.models import registry
from bearing_jax.learning.overlaps import Landmarks
from bearing_jax.learning.pipeline import Pipeline
from bearing_jax.learning.trust import Trust
from bearing_jax.runtime.writes import atomically

FORMAT = "bearing-jax model"
VERSION = 3
DIVISORS = ("scaling/spread", "familiarity/limit")


def save_model(model: Classifier, path: str | os.PathLike) -> None:
    """Write the model with its settings, labels and sample rate.

    Args:
        model: From `train`.
        path: The file to write. If it exists, it must be a model file.

    Example:
        >>> import tempfile
        >>> import bearing_jax as bj
        >>> rig = bj.simulate_rig(["healthy", "outer"], bearings=4, seconds=1, snr_db=6)
        >>> model = bj.train(rig, denoiser="none", width=16, epochs=10).model
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     bj.save_model(model, f"{folder}/model.npz")
        ...     bj.load_model(f"{folder}/model.npz").labels
        ('healthy', 'outer')
    """
    check_outputs([Path(path)], kind="model")
    denoiser = model.pipeline.denoiser
    if denoiser and (callable(denoiser.objective) or not isinstance(denoiser.method, str)):
        raise InputError(
            "a model file holds no code, so it cannot hold your own objective or search"
        )
    manifest = {
        "format": FORMAT,
        "version": VERSION,
        "model": model.name,
        "sizes": registry.sizes_of(model.module),
        "labels": model.labels,
        "pipeline": asdict(model.pipeline),
        "channel": model.channel,
        "split": model.split,
        "seen": [seen._asdict() for seen in model.seen],
        "provenance": model.provenance,
        "trust": model.trust._asdict(),
    }
    groups = {
        "variables": model.variables,
        "scaling": model.scaling._asdict(),
        "familiarity": model.familiarity._asdict(),
        "curves": model.curves._asdict(),
        "class_means": model.class_means,
        "landmarks": model.landmarks._asdict(),
    }
    leaves = flatten_dict(groups, sep="/")
    arrays = {name: np.asarray(leaf) for name, leaf in leaves.items() if leaf is not None}
    text = json.dumps(manifest, default=lambda number: number.item())
    with atomically(path) as file:
        np.savez(
            file, allow_pickle=False, manifest=np.frombuffer(text.encode(), np.uint8), **arrays
        )


def load_model(
    path: str | os.PathLike, *, module: str | type[nn.Module] | None = None
) -> Classifier:
    """Open a model file, and check that its arrays are finite and fit the model.

    Args:
        path: A file that `save_model` wrote.
        module: For a model of your own Flax module: that class, or "file.py:Class".

    Returns:
        The model, ready for `predict` and `evaluate`.
    """
    with error_context(path):
        manifest, arrays = _open(Path(path))
        name = manifest.get("model")
        if module is None and name not in registry.MODELS:
            raise FileError(
                f"it needs the code of {name}; name that with --model-code FILE.py:CLASS "
                "(`module=` in Python)"
            )
        kind = registry.find(module or str(name))
        if registry.name_of(kind) != name:
            raise FileError(f"it was trained with {name}, not {registry.name_of(kind)}")
        _check_values(arrays)
        try:
            model = _assemble(kind, manifest, unflatten_dict(arrays, sep="/"))
        except (KeyError, TypeError) as error:
            raise FileError(f"the model file is incomplete ({error})") from error
        _check_shapes(model, arrays)
        return model


def _open(path: Path) -> tuple[dict, dict[str, np.ndarray]]:
    if not path.is_file():
        raise FileError("no such model file")
    try:
        with zipfile.ZipFile(path) as archive:
            members = archive.infolist()
            # We never compress, so nothing can expand past the file's own size.
            if "manifest.npy" not in archive.namelist() or any(m.compress_type for m in members):
                raise FileError("not a bearing-jax model file")
            if archive.testzip():
                raise FileError("the model file is damaged (a checksum fails)")
        with np.load(path, allow_pickle=False) as stored:
            arrays = dict(stored)
        manifest = json.loads(arrays.pop("manifest").tobytes())
    except BearingError:
        raise
    except (zipfile.BadZipFile, OSError, ValueError, EOFError, RuntimeError, TokenError) as error:
        raise FileError(f"not a bearing-jax model file, or a damaged one ({error})") from error
    if not isinstance(manifest, dict) or manifest.get("format") != FORMAT:
        raise FileError("not a bearing-jax model file")
    if manifest.get("version") not in range(1, VERSION + 1):
        raise FileError(f"format version {manifest.get('version')} needs a newer bearing-jax")
    return manifest, arrays


def _check_values(arrays: dict[str, np.ndarray]) -> None:
    """A NaN weight makes every score NaN, and the first class would win."""
    for name, array in arrays.items():
        if array.dtype.kind not in "fiub" or not np.isfinite(array).all():
            raise FileError(f"the model file is damaged (`{name}` is not all finite numbers)")
        is_variance = name.startswith("variables/batch_stats/") and name.endswith("/var")
        if (name in DIVISORS and np.any(array <= 0)) or (is_variance and np.any(array < 0)):
            raise FileError(f"the model file is damaged (`{name}` is not positive)")


def _check_shapes(model: Classifier, arrays: dict[str, np.ndarray]) -> None:
    pipeline = model.pipeline
    features = pipeline.feature_size
    prototypes = max(len(np.atleast_2d(model.familiarity.prototypes)), 1)
    variables = variable_shapes(model.module, pipeline.graph_size, features)
    expected = {
        f"variables/{name}": leaf.shape for name, leaf in flatten_dict(variables, sep="/").items()
    }
    expected["scaling/mean"] = expected["scaling/spread"] = (features,)
    expected["familiarity/prototypes"] = (prototypes, pipeline.extractor.shape_size)
    expected["familiarity/limit"] = ()
    found = {name: array.shape for name, array in arrays.items() if not name.startswith("curves/")}
    if "class_means" in found:
        expected["class_means"] = (len(model.labels), features)
    if "landmarks/keys" in found:
        count = model.landmarks.keys.size
        expected |= {f"landmarks/{name}": (count,) for name in Landmarks._fields}
    for name in expected | found:
        if found.get(name) != expected.get(name):
            raise FileError(
                f"the model file does not fit its model (`{name}` is "
                f"{found.get(name, 'absent')}, and should be {expected.get(name, 'absent')})"
            )
    owners_fit = np.isin(model.landmarks.owners, np.arange(len(model.seen))).all()
    if not owners_fit or len(model.trust.places) not in (0, len(model.labels)):
        raise FileError("the model file is damaged (its parts do not fit one another)")


def _assemble(kind: type[nn.Module], manifest: dict, groups: dict[str, Any]) -> Classifier:
    settings = manifest["pipeline"]
    denoiser = Denoiser(**settings["denoiser"]) if settings["denoiser"] else None
    if denoiser and manifest["version"] == 1:  # which knew only the coloured floor
        denoiser = replace(denoiser, noise=VERSION_1_NOISE)
    if settings["features"] == "orders" and manifest["version"] < 3:
        settings["features"] = "orders-v1"
    trust = Trust(**manifest.get("trust", {}))
    check_positive("the model file's temperature", trust.temperature)
    pipeline = Pipeline(**{**settings, "denoiser": denoiser})
    labels = tuple(manifest["labels"])
    return Classifier(
        name=manifest["model"],
        module=registry.build(kind, len(labels), pipeline.graph_size, manifest["sizes"]),
        variables=groups["variables"],
        pipeline=pipeline,
        labels=labels,
        scaling=Scaling(**groups["scaling"]),
        familiarity=Familiarity(**groups["familiarity"]),
        channel=manifest["channel"],
        split=manifest["split"],
        seen=tuple(Seen(**seen) for seen in manifest["seen"]),
        curves=Curves(**dict.fromkeys(Curves._fields) | groups["curves"]),
        provenance=manifest["provenance"],
        landmarks=Landmarks(**groups["landmarks"]) if "landmarks" in groups else Landmarks.of([]),
        trust=trust,
        class_means=groups.get("class_means"),
    )

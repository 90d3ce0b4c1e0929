"""The public names explain themselves."""

import inspect
import re
import runpy
import typing
from pathlib import Path

import pytest

import bearing_jax as bj

DOCS = Path(__file__).parents[1] / "docs"
FUNCTIONS = [name for name in bj.__all__ if inspect.isfunction(getattr(bj, name))]
# These pass on names that the user chooses: a MAT file's variables, and a Flax module's fields.
OPEN_ENDED = {"write_signal", "train", "cross_validate", "recipe_for"}


def test_the_reference_is_up_to_date_and_whole():
    page = runpy.run_path(str(DOCS / "generate_api.py"))["page"]()
    assert page == (DOCS / "api.md").read_text(encoding="utf-8"), "run docs/generate_api.py"
    assert sorted(re.findall(r"^### `(\w+)`", page, re.MULTILINE)) == sorted(bj.__all__)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_function_documents_its_arguments_and_result(name):
    function = getattr(bj, name)
    signature = inspect.signature(function)
    headings = " ".join(re.findall(r"^    ([\w*, ]+):", inspect.getdoc(function), re.MULTILINE))
    assert set(signature.parameters) <= set(re.findall(r"\w+", headings))
    assert signature.return_annotation is None or "Returns:" in function.__doc__
    is_open = any(one.kind is one.VAR_KEYWORD for one in signature.parameters.values())
    assert not is_open or name in OPEN_ENDED


@pytest.mark.parametrize("name", FUNCTIONS)
def test_the_types_that_a_function_takes_and_returns_are_exported(name):
    def classes_in(annotation):
        yield annotation
        for part in typing.get_args(annotation):
            yield from classes_in(part)

    for annotation in typing.get_type_hints(getattr(bj, name)).values():
        for kind in filter(inspect.isclass, classes_in(annotation)):
            assert not kind.__module__.startswith("bearing_jax") or kind.__name__ in bj.__all__


def test_the_root_holds_only_the_packages_face():
    files = {path.name for path in Path(bj.__file__).parent.iterdir() if path.is_file()}
    assert files == {"__init__.py", "__init__.pyi", "__main__.py", "py.typed"}

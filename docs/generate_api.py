"""Write api.md from the docstrings of the package's public names. Run it after changing one."""

import inspect
import re
from pathlib import Path

import bearing_jax

PAGE = Path(__file__).with_name("api.md")
INTRODUCTION = """\
# API reference

Every name here is an attribute of `bearing_jax`. `python docs/generate_api.py` writes this page
from the docstrings. The [glossary](glossary.md) explains the terms.
"""
SUBJECTS = {
    "diagnosis": "Diagnosis",
    "machine": "Machines and bearings",
    "monitoring": "Trends",
    "denoising": "Denoising",
    "search": "Optimisers",
    "decomposition": "Decomposition",
    "signal": "Signals",
    "speed": "Order tracking",
    "io": "Files",
    "datasets": "Data sets and simulation",
    "learning": "Learning",
    "reports": "Plots and reports",
    "studies": "Experiments",
    "runtime": "Batches",
    "core": "Recordings and errors",
}
VALUES = {
    "BEARINGS": "The `Orders` of each bearing whose geometry is published, by name.",
    "Progress": "A function that a long job calls with its stage, the count done and the total.",
}
SECTION = re.compile(r"^(Args|Attributes|Returns|Yields|Raises|Example):\n", re.MULTILINE)


def page() -> str:
    """Return the whole page as Markdown."""
    exports = re.findall(r"from \.(\w+)\S* import (\w+)", _stub())
    parts = [INTRODUCTION]
    for folder, title in SUBJECTS.items():
        names = [name for subject, name in exports if subject == folder]
        parts.append(f"## {title}\n")
        parts += [_entry(name) for name in sorted(names, key=lambda one: (one[0].isupper(), one))]
    return "\n".join(parts)


def _stub() -> str:
    return Path(bearing_jax.__file__).with_suffix(".pyi").read_text(encoding="utf-8")


def _entry(name: str) -> str:
    if name in VALUES:
        return f"### `{name}`\n\n{VALUES[name]}\n"
    value = getattr(bearing_jax, name)
    parts = [f"### `{name}`\n"]
    if inspect.isfunction(value):
        parts.append(f"`{name}{_call(value)}`\n")
    parts.append(_markdown(inspect.cleandoc(value.__doc__)))
    if inspect.isclass(value) and (members := _members(value)):
        parts.append("\n".join(["Members:\n", *members, ""]))
    return "\n".join(parts)


def _call(function: object) -> str:
    """The parameters without their annotations, which each Python version prints differently."""
    parameters = [
        one.replace(annotation=one.empty, default=_Shown(one.default))
        if one.default is not one.empty
        else one.replace(annotation=one.empty)
        for one in inspect.signature(function).parameters.values()
        if one.name != "self"
    ]
    return str(inspect.Signature(parameters))


class _Shown:
    def __init__(self, default: object) -> None:
        self._default = default

    def __repr__(self) -> str:
        text = repr(self._default)
        return "..." if callable(self._default) or len(text) > 30 else text


def _members(kind: type) -> list[str]:
    lines = []
    for name, member in vars(kind).items():
        is_method = inspect.isfunction(member)
        if not name.startswith("_") and (is_method or isinstance(member, property)):
            summary = " ".join(inspect.cleandoc(member.__doc__ or "").split("\n\n")[0].split())
            lines.append(f"- `{name}{_call(member) if is_method else ''}`: {summary}")
    return lines


def _markdown(docstring: str) -> str:
    text, *rest = SECTION.split(docstring + "\n")
    parts = [text.strip() + "\n"]
    for heading, indented in zip(rest[::2], rest[1::2], strict=True):
        body = inspect.cleandoc("\n" + indented)
        if heading == "Example":
            parts.append(f"```pycon\n{body}\n```\n")
        elif heading in ("Returns", "Yields"):
            parts.append(f"{heading}: {' '.join(body.split())}\n")
        else:
            items = (" ".join(item.split()) for item in re.split(r"\n(?=\S)", body))
            listed = (re.sub(r"^([^:]+):", r"- `\1`:", item) for item in items)
            parts.append("\n".join([f"{heading}:\n", *listed, ""]))
    return "\n".join(parts)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")

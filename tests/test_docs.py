"""The manual's `sh` and `python` examples run as written, and its links lead somewhere."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

import bearing_jax as bj

ROOT = Path(__file__).parents[1]
README = ROOT / "README.md"
DOCS = ROOT / "docs"
PAGES = [README, *sorted(ROOT.glob("CHANGELOG.md")), *sorted(DOCS.glob("*.md"))]
CODE_BLOCK = re.compile(r"```(\w*)\n(.*?)```", re.DOTALL)


def examples_of(page):
    blocks = CODE_BLOCK.findall(page.read_text(encoding="utf-8"))
    return [(language, code) for language, code in blocks if language in ("sh", "python")]


def run(examples):
    assert examples
    names = {"__name__": __name__}
    for language, code in examples:
        if language == "python":
            exec(code, names)
            continue
        for line in code.splitlines():
            program, *arguments = line.split()
            assert program == "bearing-jax"
            command = [sys.executable, "-m", "bearing_jax", *arguments]
            done = subprocess.run(command, capture_output=True, text=True, check=False)
            assert done.returncode == 0, f"{line}\n{done.stderr}"


def prose_of(page):
    return CODE_BLOCK.sub("", page.read_text(encoding="utf-8"))


def anchors_of(page):
    """The headings as GitHub spells them in a link."""
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize(
    "page",
    [
        "vmd",
        "analysis",
        "porting",
        "denoising",
        "training",
        "evaluation",
        "files",
        "diagnosis",
        "condition",
        "trends",
        "engineer",
        "route",
        "researcher",
    ],
)
def test_a_pages_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run(examples_of(DOCS / f"{page}.md"))


def test_the_readmes_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    bj.write_rig(".", bj.simulate_rig(["healthy", "inner"], bearings=2, seconds=1))
    bj.write_history("snapshots", "outer", days=6, seconds=1, rpm=1750)
    bj.write_plant(".", machines=1, points=1, months=1)
    made = bj.simulate("inner", seconds=1, rpm=1750)
    for path in ("pump.mat", "new-recordings/pump.mat"):
        bj.write_signal(path, made.signal, fs=made.fs)

    examples = examples_of(README)
    installs = [example for example in examples if "pip install" in example[1]]
    assert [code.count("\n") for _, code in installs] == [1, 1]
    run([example for example in examples if example not in installs])
    for output in ("pump.html", "trend.html", "plant.html", "clean.wav", "clean.png", "gat.npz"):
        assert Path(output).is_file()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_relative_links_resolve(page):
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose_of(page)):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        assert not anchor or anchor in anchors_of(target), link


def test_the_readme_lists_every_page():
    text = prose_of(README)
    assert [page.name for page in DOCS.glob("*.md") if f"(docs/{page.name})" not in text] == []

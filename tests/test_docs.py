"""The manual's `sh` and `python` examples run as written, page by page."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[1] / "docs"


@pytest.mark.parametrize(
    "page", ["vmd", "denoising", "training", "files", "diagnosis", "engineer", "researcher"]
)
def test_a_pages_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = (DOCS / f"{page}.md").read_text(encoding="utf-8")
    examples, names = (
        re.findall(r"```(sh|python)\n(.*?)```", text, re.DOTALL),
        {"__name__": __name__},
    )
    assert examples
    for language, code in examples:
        if language == "python":
            exec(code, names)
            continue
        for line in code.splitlines():
            command = [sys.executable, "-m", "bearing_jax", *line.split()[1:]]
            done = subprocess.run(command, capture_output=True, text=True, check=False)
            assert done.returncode == 0, done.stderr

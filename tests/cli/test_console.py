"""Progress and tables, on a terminal and in a pipe."""

import io
import sys

from bearing_jax.cli import console
from bearing_jax.cli.progress import shown_progress
from bearing_jax.reports.text import table_lines

AWKWARD = "[bold]a[/x] :smile: \x1b[2J\n"
SPELT = r"[bold]a[/x] :smile: \x1b[2J\n"


class Terminal(io.StringIO):
    def isatty(self):
        return True


def printed_to(stream, monkeypatch, term="xterm"):
    for name in ("TTY_COMPATIBLE", "TTY_INTERACTIVE", "FORCE_COLOR"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("TERM", term)
    monkeypatch.setenv("COLUMNS", "100")
    monkeypatch.setattr(sys, "stderr", console.Escaping(stream))
    with shown_progress() as progress:
        for done in range(1, 101):
            progress(AWKWARD, done, 100)
        console.show_note("note " + 9 * AWKWARD)
    return stream.getvalue()


def test_a_pipe_gets_notes_but_no_progress(monkeypatch):
    assert printed_to(io.StringIO(), monkeypatch).splitlines() == ["note " + 9 * SPELT]


def test_progress_is_plain_lines_on_a_terminal_that_cannot_redraw(monkeypatch):
    lines = [f"{SPELT} {done}/100" for done in (20, 40, 60, 80, 100)]
    assert printed_to(Terminal(), monkeypatch, "dumb").splitlines() == [*lines, "note " + 9 * SPELT]


def test_a_bar_keeps_text_as_text(monkeypatch):
    printed = printed_to(Terminal(), monkeypatch)
    assert "━" in printed
    assert f"{SPELT} " in printed
    assert "note " + 9 * SPELT in printed
    assert "\x1b[2J" not in printed


def test_a_table_keeps_text_as_text(monkeypatch):
    monkeypatch.setenv("COLUMNS", "20")
    monkeypatch.setenv("FORCE_COLOR", "1")
    long = 300 * "x"
    assert table_lines([(AWKWARD, "1"), (long, "22"), ("内圈", "3")], "left") == [
        f"{SPELT:300}  1",
        f"{long}  22",
        f"{'内圈':298}  3",
    ]
    assert table_lines([("mode", "a"), ("1", "2.5 %")], "right") == ["mode      a", "   1  2.5 %"]


def test_a_newline_in_a_name_starts_no_line(monkeypatch):
    stream = io.StringIO()
    monkeypatch.setattr(sys, "stdout", console.Escaping(stream))
    fields = {"file": "a\nb.mat", "channels": [{"name": "x\ny"}]}
    console.show(fields, "a\nb.mat: outer\n  x\ny\u2028z", as_json=False)
    assert stream.getvalue().splitlines() == [r"a\nb.mat: outer", r"  x\ny\u2028z"]

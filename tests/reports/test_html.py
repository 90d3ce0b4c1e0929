from html.parser import HTMLParser

import numpy as np
import pytest

import bearing_jax as bj

HOSTILE = '<script>alert(1)</script>"=1+1'


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.text = [], [], ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data * ("body" in self.tags)


def diagnose(fault, **settings):
    signal = bj.simulate(fault).signal
    return bj.diagnose({HOSTILE: signal, "b": signal / 2}, fs=12_000, rpm=1797, **settings)


def test_a_report_is_offline_and_text_stays_text(tmp_path):
    bj.write_report(tmp_path / "a.html", diagnose("inner", bearing="6205", unit="g"))
    page = Page(tmp_path / "a.html")
    assert page.text.strip().startswith("Inner-race fault")
    assert HOSTILE in page.text
    assert "script" not in page.tags
    assert len(page.links) == 7
    assert all(link.startswith("data:image/png") for link in page.links)


def test_many_are_ranked(tmp_path):
    found = [
        diagnose("healthy", bearing="6205"),
        diagnose("outer", bearing="ZA-2115"),
        diagnose("cage", bearing="6205"),
    ]
    bj.write_report(tmp_path / "a.html", found, failures=[HOSTILE])
    text = Page(tmp_path / "a.html").text
    assert "Attention needed in 2 of 4" in text
    assert text.index("Cage fault") < text.index("Unclear") < text.index("No bearing defect found")


def test_a_batchs_signals_are_named_by_their_indices(tmp_path):
    rows = np.stack([bj.simulate(fault).signal for fault in ("healthy", "inner")])
    batch = bj.diagnose(rows, fs=12_000, rpm=1797, bearing="6205")
    bj.write_report(tmp_path / "a.html", batch)
    assert "inner-race fault in the signal [1]" in Page(tmp_path / "a.html").text
    with pytest.raises(bj.InputError, match="index"):
        bj.plot_diagnosis(batch, tmp_path / "a.png")


@pytest.mark.parametrize(("days", "heading"), [(2, "Too few"), (8, "Outer-race fault worsening")])
def test_a_trends_report(tmp_path, days, heading):
    bj.write_history(tmp_path, days=days)
    bj.write_report(tmp_path / "a.html", bj.trend(tmp_path, bearing="6205"))
    assert Page(tmp_path / "a.html").text.strip().startswith(heading)


def test_a_report_never_replaces_a_recording(tmp_path):
    with pytest.raises(bj.FileError, match="html"):
        bj.write_report(tmp_path / "a.mat", [])

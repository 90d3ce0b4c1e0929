import os
import subprocess
import sys

import pytest

import bearing_jax as bj
from bearing_jax.runtime.cache import BLOCK_BYTES, TALLY_NAME, Cache, user_cache

CONTENT = bytes(1000)  # one block, with its checksum
DAMAGES = {
    "truncated": lambda stored: stored[:-9],
    "emptied": lambda _stored: b"",
    "garbage": lambda stored: stored[::-1],
}


def key(number):
    return f"{number:032x}"


def entries(folder):
    return sorted(folder.glob("bearing-jax-*"))


def age(file, seconds=0):
    os.utime(file, (seconds, seconds))


@pytest.fixture
def own_folder(tmp_path, monkeypatch):
    folder = tmp_path / "cache"
    monkeypatch.setattr("platformdirs.user_cache_path", lambda _name: folder)
    return folder


def test_the_least_recently_used_go_first(tmp_path):
    cache = Cache(tmp_path, 10 * BLOCK_BYTES, private=True)
    for number in range(10):
        cache.write("trace", key(number), CONTENT)
        age(entries(tmp_path)[number], seconds=number)
    assert cache.read("trace", key(0)) == CONTENT
    cache.write("result", key(10), CONTENT)
    assert [number for number in range(10) if not cache.read("trace", key(number))] == [1, 2, 3]
    assert cache.read("result", key(10)) == CONTENT


def test_the_bound_covers_the_whole_private_folder(own_folder, monkeypatch):
    (own_folder / "results").mkdir(parents=True)
    user_cache().write("result", key(0), CONTENT)
    for name in ("jit_f-0-cache", "results/0.json", "notes.txt"):
        (own_folder / name).write_bytes(bytes(2_000_000))
        age(own_folder / name)
    age(own_folder / TALLY_NAME)
    monkeypatch.setenv("BEARING_JAX_CACHE_MB", "1")
    assert user_cache().read("result", key(0)) == CONTENT
    assert not [*own_folder.glob("*-cache"), *own_folder.glob("results/*")]
    assert (own_folder / "notes.txt").exists()


def test_other_files_in_a_chosen_folder_are_kept(own_folder, monkeypatch):
    monkeypatch.setenv("JAX_COMPILATION_CACHE_DIR", str(own_folder))
    monkeypatch.setenv("BEARING_JAX_CACHE_MB", "0.05")
    (own_folder / "bearing-jax").mkdir(parents=True)
    names = ("jit_f-0-cache", "run.trace", "bearing-jax/notes", f"f-{key(0)}.trace")
    for name in names:
        (own_folder / name).write_bytes(bytes(100_000))
        age(own_folder / name)
    for number in range(40):
        user_cache().write("compiled", key(number), CONTENT)
    assert all((own_folder / name).exists() for name in names)
    assert 0 < len(entries(own_folder)) <= 12


def test_many_writes_rarely_list_the_folder(tmp_path, monkeypatch):
    listings, scandir = [], os.scandir
    monkeypatch.setattr(os, "scandir", lambda folder: listings.append(folder) or scandir(folder))
    cache = Cache(tmp_path, 500 * BLOCK_BYTES, private=True)
    for number in range(1000):
        cache.write("result", key(number), CONTENT)
    Cache(tmp_path, 500 * BLOCK_BYTES, private=True)
    assert listings.count(tmp_path) <= 6


def test_processes_share_a_folder(tmp_path):
    code = f"""
import pathlib
from bearing_jax.runtime.cache import Cache
cache = Cache(pathlib.Path(), {50 * BLOCK_BYTES}, private=False)
for number in range(2000):
    key = f"{{number % 200:032x}}"
    assert cache.read("result", key) in (None, key.encode() * 100)
    cache.write("result", key, key.encode() * 100)
"""
    processes = [subprocess.Popen([sys.executable, "-c", code], cwd=tmp_path) for _ in range(3)]
    assert [process.wait() for process in processes] == [0, 0, 0]
    assert len(entries(tmp_path)) <= 55


def test_a_bound_of_zero_keeps_nothing(own_folder, monkeypatch):
    monkeypatch.setenv("BEARING_JAX_CACHE_MB", "0")
    user_cache().write("result", key(0), CONTENT)
    assert not entries(own_folder)


@pytest.mark.parametrize("bound", ["1 GB", "-1", "nan", "inf"])
def test_a_bad_bound_is_named(own_folder, monkeypatch, bound):
    monkeypatch.setenv("BEARING_JAX_CACHE_MB", bound)
    with pytest.raises(bj.InputError, match="BEARING_JAX_CACHE_MB"):
        user_cache()


@pytest.mark.parametrize("damage", DAMAGES.values(), ids=DAMAGES)
def test_a_damaged_result_is_made_again_once(tmp_path, own_folder, damage):
    (tmp_path / "a.csv").touch()

    def run():
        [outcome] = bj.map_files(lambda file: file.name, [tmp_path / "a.csv"], job="names")
        assert outcome.result == "a.csv"
        return outcome.remembered

    run()
    [entry] = entries(own_folder)
    entry.write_bytes(damage(entry.read_bytes()))
    assert [run(), run()] == [False, True]


PROGRAM = """
import sys, jax, numpy as np
from bearing_jax.cli.runtime import keep_compiled_code
from bearing_jax.runtime.exported import exported_jit

if "as-command" in sys.argv:
    keep_compiled_code()
jax.monitoring.register_event_listener(
    lambda event, **_: event.endswith("/cache_misses") and print("compiled")
)

def double(values):
    print("traced")
    return 2 * values

wrap = jax.jit if "plain" in sys.argv else exported_jit()
assert wrap(double)(np.ones(3)).tolist() == [2, 2, 2]
"""


@pytest.fixture
def work_done(tmp_path):
    """Run the program with its cache in `tmp_path`, and list what it did not find there."""
    variables = {
        "JAX_COMPILATION_CACHE_DIR": str(tmp_path),
        "JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS": "0",
        "JAX_PLATFORMS": "cpu",
        "XLA_FLAGS": "",  # they are part of an entry's key, and a command may set its own
    }

    def run(*arguments):
        command = [sys.executable, "-c", PROGRAM, *arguments]
        done = subprocess.run(
            command, env=os.environ | variables, capture_output=True, text=True, check=False
        )
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout.split()

    return run


def test_damaged_traces_and_compiled_code_are_made_again_once(tmp_path, work_done):
    assert work_done("as-command") == ["traced", "compiled"]
    assert {entry.suffix for entry in entries(tmp_path)} == {".trace", ".compiled"}
    for damage in (DAMAGES["truncated"], DAMAGES["garbage"]):
        for entry in entries(tmp_path):
            entry.write_bytes(damage(entry.read_bytes()))
        assert work_done("as-command") == ["traced", "compiled"]
    assert work_done("as-command") == []


def test_an_entry_that_jax_wrote_is_used_unless_it_is_damaged(tmp_path, work_done):
    assert "compiled" in work_done("plain")
    assert "compiled" not in work_done("plain", "as-command")
    [entry] = tmp_path.glob("*-cache")
    entry.write_bytes(entry.read_bytes()[:-9])
    assert "compiled" in work_done("plain", "as-command")
    assert "compiled" not in work_done("plain", "as-command")
    assert entry.exists()

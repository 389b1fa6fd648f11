"""The cache is emptied and trimmed without harm to running commands or to other files."""

import os
import subprocess
import sys
import threading

import pytest
from click.testing import CliRunner

import fieldbench
from fieldbench.cli.cache import command
from fieldbench.toolchain import cache, cache_upkeep, leases
from support import assert_all_ok
from support.planting import PLANTED


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.setenv("FIELDBENCH_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv(cache_upkeep.LIMIT, raising=False)
    return tmp_path / "cache"


def plant(root, kind, age, size=100_000):
    """Returns an entry that was last used so many hours into 1970."""
    path = root / kind / cache.digest(kind, age)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(os.urandom(size))
    os.utime(path, (3600 * age, 3600 * age))
    return path


def test_a_check_passes_while_the_cache_is_cleaned_over_and_over(root, tmp_path):
    (tmp_path / "adapter.toml").write_text(
        f'library = "own"\nbuild = \'$CC $CFLAGS -c "{PLANTED / "small.c"}" -o "$OUT/own.o"\'\n'
    )
    finished, stale = threading.Event(), plant(root, "cases", 1)

    def clean():
        while not finished.wait(0.1):
            cache_upkeep.clean(root)

    cleaner = threading.Thread(target=clean)
    cleaner.start()
    try:
        rows = fieldbench.check("m31", "mul", with_=tmp_path, impl="own", effort=0.02)
    finally:
        finished.set()
        cleaner.join()
    assert_all_ok(rows)
    assert not stale.exists()

    # A later command finds these entries in place, and must claim them all the same.
    leases.end_own()
    before = set(root.glob("*/product-*"))
    assert_all_ok(fieldbench.check("m31", "mul", with_=tmp_path, impl="own", effort=0.02))
    assert cache_upkeep.clean(root)[1] > 0
    assert set(root.glob("*/product-*")) == before

    leases.end_own()
    assert cache_upkeep.clean(root)[1] == 0
    assert {path.name for path in root.glob("*/*")} == {"gate", "size"}


def test_the_entries_of_a_killed_command_are_free(root):
    code = "from fieldbench.toolchain import cache; cache.folder('builds/' + 32 * 'a'); print()"
    arguments = [sys.executable, "-uc", f"{code}; input()"]
    with subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        other.stdout.readline()
        cache_upkeep.clean(root)
        assert list(root.glob("builds/*"))
        other.kill()
    cache_upkeep.clean(root)
    assert not list(root.glob("builds/*"))


def test_nothing_is_removed_while_another_machine_uses_the_cache(root, monkeypatch):
    monkeypatch.setenv(cache_upkeep.LIMIT, "0.01")
    unlisted = plant(root, "cases", 1)  # A network folder may show that machine's list late.
    with monkeypatch.context() as elsewhere:
        elsewhere.setattr(os, "uname", lambda: os.uname_result(["Linux", "a node", "", "", ""]))
        cache.folder(f"builds/{32 * 'a'}")
    cache_upkeep.keep_to_limit(root)
    cache_upkeep.clean(root)
    assert unlisted.exists()
    leases.end_own()
    cache_upkeep.keep_to_limit(root)
    assert not unlisted.exists()


def test_a_command_that_ends_trims_what_was_used_longest_ago(root, monkeypatch):
    monkeypatch.setenv(cache_upkeep.LIMIT, "1")
    measured, in_use = plant(root, "unfinished", 0, 100), cache.keep(plant(root, "cases", 1))
    others = [plant(root, "cases", age) for age in range(2, 9)]
    code = "from fieldbench.toolchain import cache; cache.store('cases', 32 * {!r}, bytes(150_000))"

    subprocess.run([sys.executable, "-c", code.format("a")], check=True)
    assert all(path.exists() for path in others)
    subprocess.run([sys.executable, "-c", code.format("b")], check=True)
    assert [path.exists() for path in others] == [False] * 4 + [True] * 3
    assert measured.exists() and in_use.exists()
    assert cache_upkeep.size_of(cache_upkeep.entries(root)) < cache_upkeep.MB


def test_clean_leaves_what_is_not_ours(root, tmp_path):
    foreign = [plant(root, "photos", 1), plant(tmp_path, "elsewhere", 1), root / "cases/notes.txt"]
    ours = plant(root, "cases", 1, 2_000_000)
    foreign[2].touch()
    (root / "includes").mkdir()
    (root / "includes" / cache.digest("link")).symlink_to(tmp_path / "elsewhere")
    assert "2.0 MB of at most 2000.0 MB" in CliRunner().invoke(command).output
    assert "removed 2.0 MB" in CliRunner().invoke(command, ["clean"]).output
    assert all(path.exists() for path in foreign) and not ours.exists()


@pytest.mark.parametrize("text", ["2GB", "0", "nan"])
def test_a_bad_limit_is_refused(text, root, monkeypatch):
    monkeypatch.setenv(cache_upkeep.LIMIT, text)
    with pytest.raises(fieldbench.InputError, match="number of megabytes"):
        cache.folder("cases")

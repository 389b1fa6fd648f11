import platform
import re
import shutil
from pathlib import Path

import pytest

from support import bench

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="the tracer is for x86")

SOURCE = """#include <fieldbench.h>
const size_t bench_element_size = 4;
static volatile unsigned p = 251;
void bench_decode(void *r, const uint8_t *bytes) { *(unsigned *)r = *bytes; }
void bench_encode(uint8_t *bytes, const void *a) { *bytes = *(const unsigned *)a; }
__attribute__((noinline)) static unsigned reduced(unsigned x) {
    for (int i = 0; i < ROUNDS; i++)
        x %= p;
    return x + ERROR;
}
void bench_mul(void *r, const void *a, const void *b) {
    *(unsigned *)r = reduced(*(const unsigned *)a * *(const unsigned *)b);
}
"""


@pytest.fixture
def inspect(tmp_path):
    (tmp_path / "mine.c").write_text(SOURCE)

    def run(*more, rounds=20, error=0):
        words = ["--field=251", "--with=mine.c", f"--cflags=-DROUNDS={rounds} -DERROR={error}"]
        quick = ["--against=fieldgen/tuned", "--effort=0.02", "--budget=0.2"]
        return bench("inspect", *words, *quick, *more, cwd=tmp_path)

    return run


def test_a_short_call_is_counted_and_listed_beside_its_rival(inspect):
    done = inspect()
    assert done.returncode == 0
    assert "fieldgen/tuned" in done.stdout.splitlines()[0]
    assert re.search(r"^divisions +20 +0$", done.stdout, re.MULTILINE)
    assert re.search(r"^multiplications +1 ", done.stdout, re.MULTILINE)
    assert "its multiplications take 1 cycle" in done.stdout
    assert re.search(r"20× +div e\w+ +mine.c:8$", done.stdout, re.MULTILINE)
    assert re.findall(r"^(\w+):$", done.stdout, re.MULTILINE) == [
        "bench_mul",
        "reduced",
        "bench_mul",
    ]
    assert Path(re.search(r"^Binary: (.+)", done.stdout, re.MULTILINE)[1]).is_file()
    assert ("llvm-mca's model gives" in done.stdout) == bool(shutil.which("llvm-mca"))


def test_a_long_call_gets_a_profile(inspect):
    lines = inspect(rounds=1000).stdout.splitlines()
    assert lines[1] == "  - user/mine executes 1,000 divisions, against 0."
    assert [line.split()[0] for line in lines[-3:-1]] == ["reduced", "bench_mul"]


def test_wrong_code_and_several_operations_are_refused(inspect):
    wrong, several = inspect(error=1), inspect("--op=mul,sqr")
    assert (wrong.returncode, wrong.stdout, "mul is wrong" in wrong.stderr) == (1, "", True)
    assert (several.returncode, "one operation" in several.stderr) == (2, True)


def test_a_call_of_a_shared_library_is_not_put_down_to_init(inspect, tmp_path):
    calling = SOURCE.replace("x + ERROR", "x + (getpid() < 0)")
    (tmp_path / "mine.c").write_text(f"#include <unistd.h>\n{calling}")
    headings = re.findall(r"^(\S.*):$", inspect().stdout, re.MULTILINE)
    assert headings[:3] == ["bench_mul", "reduced", "the linker's stubs"]

"""Commands are bounded in time and output, and die with us."""

import errno
import os
import signal
import subprocess
import sys
import time

import pytest

from fieldbench.toolchain import capture, process, shortages


def test_input_and_output_larger_than_a_pipe_pass_whole():
    text = "".join(f"{number}\n" for number in range(400_000))
    assert process.run(["cat"], stdin=text.encode()).stdout == text
    assert process.run(["true"], stdin=text.encode()).returncode == 0


def test_capped_output_keeps_its_start_and_its_end():
    done = process.run(["sh", "-c", "seq 900000; seq 900000 >&2"], chatty=True)
    for text in (done.stdout, done.stderr):
        assert len(text) == capture.MAX_BYTES
        assert text.startswith("1\n2\n") and text.endswith("\n899999\n900000\n")


@pytest.mark.parametrize("script", ["sleep 100", "yes >&2", "exec >&- 2>&-; sleep 100"])
def test_a_command_is_killed_at_its_limit(script):
    with process.time_limit(0.2), pytest.raises(process.TimeLimitError, match=r"0\.2 s") as caught:
        process.run(["sh", "-c", f"echo begun; {script}"])
    assert caught.value.output.startswith("begun\n")


def test_what_a_command_leaves_in_the_background_is_not_waited_for():
    with process.time_limit(60):
        assert process.run(["sh", "-c", "sleep 100 & echo done"]).stdout == "done\n"


@pytest.mark.parametrize("kill", [os.kill, os.killpg])
def test_grandchildren_die_when_we_are_killed(kill, tmp_path):
    """The grandchild holds a named pipe, which ends only when it does."""
    os.mkfifo(held := tmp_path / "held")
    script = f"sleep 0.2; sleep 50 > {held} & wait"
    code = f"from fieldbench.toolchain import process; process.run(['sh', '-c', {script!r}])"
    with subprocess.Popen([sys.executable, "-c", code], process_group=0) as us, held.open() as pipe:
        kill(us.pid, signal.SIGKILL)
        killed = time.monotonic()
        pipe.read()
    assert time.monotonic() - killed < 40


@pytest.mark.parametrize(
    ("output", "number"),
    [
        ("/usr/bin/ld: final link failed: No space left on device\ncollect2: error", errno.ENOSPC),
        ("can't write 8 bytes to section .text of a.o: 'No space left on device'", errno.ENOSPC),
        ("error: failed to write lib.rmeta: Disk quota exceeded (os error 122)", errno.EDQUOT),
        ("go: open go.mod: too many open files", errno.EMFILE),
    ],
)
def test_a_tool_that_reports_a_shortage_is_not_blamed(output, number, tmp_path):
    with pytest.raises(OSError) as caught:
        shortages.raise_if_reported(output, tmp_path)
    assert caught.value.errno == number
    shortages.raise_if_reported('  3 | puts("sorry: No space left on device")', tmp_path)

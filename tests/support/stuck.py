"""Runs the command on code that stops, in one field, for as long as a file exists."""

import signal
import subprocess

from support import BENCH
from support.planting import PLANTED
from support.servers import wait_for

# A worker that stops says so in `stuck`, with its process number. It has a child, which stops too.
_SOURCE = """
#include "{planted}"
void bench_sqr(void *r, const void *a) {{
    static int calls;
    if (BENCH_BITS == 17 && calls++ == 0 && access("{folder}/hold", F_OK) == 0 && ({where})) {{
        FILE *mark = fopen("{folder}/mark", "w");
        fprintf(mark, "%d", (int)getpid());
        fclose(mark);
        pid_t child = fork();
        if (child) rename("{folder}/mark", "{folder}/stuck");
        while (access("{folder}/hold", F_OK) == 0) usleep(20000);
        if (!child) _exit(0);
    }}
    bench_mul(r, a, a);
}}
"""
BEFORE, STUCK, AFTER = "m31", "131071", "8191"


def start(folder, *arguments, where="1", command=BENCH):
    """Returns the running command, on three fields of which the second stops."""
    (folder / "hold").touch()
    source = _SOURCE.format(planted=PLANTED / "small.c", folder=folder, where=where)
    if not (folder / "mine.c").exists():
        (folder / "mine.c").write_text(source)
    options = ["--field", f"{BEFORE},{STUCK},{AFTER}", "--op", "sqr", "--with", "mine.c"]
    options += ["--impl", "user", "--effort", "0.02", "--timeout", "1000", "--out", "run.csv"]
    return subprocess.Popen(
        [*command, *arguments, *options],
        cwd=folder,
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def stuck_worker(folder, run):
    """Returns the process number of the next worker that stops."""
    wait_for(lambda: (folder / "stuck").exists() or run.poll() is not None)
    assert run.poll() is None, run.communicate()[1]
    pid = int((folder / "stuck").read_text())
    (folder / "stuck").unlink()
    return pid


def errors_of(run):
    errors = run.communicate(timeout=90)[1]
    assert "Traceback" not in errors, errors
    return errors

import os
import subprocess

import pytest

SOURCE = """#include <fieldbench.h>
#include <assert.h>
#include "tuning.h"
const size_t bench_element_size = 4;
void bench_decode(void *r, const uint8_t *b) { *(uint32_t *)r = b[0] << 16 | b[1] << 8 | b[2]; }
void bench_encode(uint8_t *b, const void *a) {
    uint32_t x = *(const uint32_t *)a;
    assert(x < 70000);
    b[0] = x >> 16, b[1] = x >> 8, b[2] = x;
}
void bench_mul(void *r, const void *a, const void *b) {
    EXTRA;
    *(uint32_t *)r = ((uint64_t) * (const uint32_t *)a * *(const uint32_t *)b + ERROR) % 65537;
}
#ifndef NO_SQR
void bench_sqr(void *r, const void *a) { bench_mul(r, a, a); }
#endif
#ifdef ADD_ERROR
void bench_add(void *r, const void *a, const void *b) {
    *(uint32_t *)r = (*(const uint32_t *)a + *(const uint32_t *)b + ADD_ERROR) % 65537;
}
#endif
"""


class Project:
    """A user's repository with arithmetic modulo 65537, which a header can spoil."""

    def __init__(self, root):
        self.root = root
        self.git("init", "--quiet", "--initial-branch=main")
        self.write("src/mine.c", SOURCE)
        self.tune()

    def git(self, *words):
        settings = ["-c", "user.name=t", "-c", "user.email=t@example.org"]
        command = ["git", *settings, "-c", "protocol.file.allow=always", *map(str, words)]
        done = subprocess.run(command, cwd=self.root, capture_output=True, text=True, check=True)
        return done.stdout.strip()

    def write(self, name, text):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(text)

    def tune(self, extra="", error=0, more="", name="src/tuning.h"):
        self.write(name, f"#define EXTRA {extra}\n#define ERROR {error}\n{more}\n")

    def commit(self, message="Change"):
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message", message)
        return self.git("rev-parse", "HEAD")


@pytest.fixture
def new_project(tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)

    def make(name):
        (tmp_path / name).mkdir()
        return Project((tmp_path / name).resolve())

    return make


@pytest.fixture
def project(new_project, monkeypatch):
    made = new_project("my project")
    monkeypatch.chdir(made.root)
    return made


@pytest.fixture
def command(monkeypatch, capsys):
    """Runs `bench` in this process, and returns its status and both streams."""
    from fieldbench import cli

    monkeypatch.delenv("GITHUB_STEP_SUMMARY", raising=False)

    def run(*arguments):
        monkeypatch.setattr("sys.argv", ["bench", *map(str, arguments)])
        status = cli._status()
        return status, *capsys.readouterr()

    return run

"""Counts the false alarms and the misses of `bench ci`, on our tuned code in a scratch repository.

    .venv/bin/python scripts/gate_experiment.py [--moved 30] [--planted 20] [--instructions 12]

The repository holds four fields as assembly, so that the same instructions can be laid out anew:
in every run, each function of the working tree is at a different place than in the base.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from random import Random
from statistics import median
from typing import Any

import click

import fieldbench
from fieldbench import paths
from fieldbench.catalog.config import Catalog
from fieldbench.catalog.subjects import Subject
from fieldbench.measure.canary import NEVER_QUIET
from fieldbench.toolchain import host
from fieldbench.toolchain.compiler import Toolchain
from fieldbench.toolchain.generator import Generator
from fieldbench.toolchain.subject_header import subject_header

FIELDS, OPS = ("p192", "p256", "p384", "b163"), ("mul", "sqr", "inv")  # 20 cells
SLOWDOWN = 0.06
MANIFEST = """format = 1
library = "subject"
build = 'for s in $FIELD*.s; do $CC -c $s -o $OUT/$s.o || exit; done'
"""

# Two ways to be slower: a longer dependent chain after each product, and squarings for nothing.
LONGER_CHAIN = """
void plain_mul(void *r, const void *a, const void *b);
void bench_mul(void *r, const void *a, const void *b) {
    plain_mul(r, a, b);
    uint64_t *word = r, x = *word, zero = 0;
    __asm__("" : "+r"(zero));
#pragma GCC unroll 256
    for (int i = 0; i < STEPS; i++) {
        x += zero;
        __asm__("" : "+r"(x));
    }
    *word = x;
}"""
MORE_WORK = """
void plain_inv(void *r, const void *a);
void bench_inv(void *r, const void *a) {
    _Alignas(64) uint64_t scratch[16];
    plain_inv(r, a);
    for (int i = 0; i < STEPS; i++)
        bench_sqr(scratch, i ? scratch : r);
}"""

Files = dict[str, str]
Cells = list[dict[str, Any]]


def assembly(text: str, field: str, flags: tuple[str, ...] = ()) -> str:
    toolchain = Toolchain(Catalog().platform("native"))
    header = subject_header(Subject(Catalog().field(field)))
    command = [toolchain.cc, *toolchain.platform.cflags, *flags, "-falign-functions=64"]
    command += ["-DBENCH_HAS_SUBJECT", f"-I{header.parent}", f"-I{paths.WORKER}"]
    command += ["-S", "-x", "c", "-", "-o", "-"]
    return subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True, check=True).stdout


def tuned(field: str) -> str:
    machine = Toolchain(Catalog().platform("native")).machine
    source = (
        Generator(paths.GENERATOR).ask(Subject(Catalog().field(field)), machine, "tuned").source
    )
    assert source
    return assembly(source.text, field, source.cflags)


def moved(files: Files, rng: Random) -> Files:
    """Up to a page of padding before each function, which stays aligned as the harness has it."""

    def padded(line: re.Match[str]) -> str:
        return f"\t.skip {64 * rng.randrange(1, 64)}\n{line[0]}"

    return {name: re.sub(r"\t\.type\t.*[@%]function", padded, text) for name, text in files.items()}


def write(folder: Path, files: Files) -> Path:
    folder.mkdir(exist_ok=True)
    for old in folder.iterdir():
        old.unlink()
    for name, text in (files | {"adapter.toml": MANIFEST}).items():
        (folder / name).write_text(text)
    return folder


@dataclass
class Plant:
    field: str
    op: str
    mode: str
    text: str
    steps: int  # a first guess, until calibrated

    def into(self, files: Files, steps: int) -> Files:
        name = f"{self.field}.s"
        wrapper = f"#include <fieldbench.h>\n#define STEPS {steps}\n{self.text}"
        return files | {
            name: re.sub(rf"\bbench_{self.op}\b", f"plain_{self.op}", files[name]),
            f"{self.field}-plant.s": assembly(wrapper, self.field),
        }

    def calibrate(self, files: Files, scratch: Path) -> None:
        """With `bench run`, whose estimator is not the gate's."""
        for _ in range(8):
            tried = sorted({max(1, round(self.steps * f)) for f in (0.6, 0.8, 0.9, 1, 1.1, 1.3)})
            slowdowns, noisy = self._slowdowns(files, tried, scratch)
            # Where steps are coarse, the smaller slowdown is the harder test.
            fair = [steps for steps in tried if slowdowns[steps] < SLOWDOWN + 0.005] or tried[:1]
            self.steps = min(fair, key=lambda steps: abs(slowdowns[steps] - SLOWDOWN))
            found = slowdowns[self.steps]
            if -0.01 < found - SLOWDOWN < 0.005 and not noisy:
                break
            if not min(slowdowns.values()) < SLOWDOWN < max(slowdowns.values()):
                self.steps = round(self.steps * (1.5 if found < SLOWDOWN else 0.7))
        else:
            raise click.ClickException(f"no 6% slowdown found for {self.cell}: {slowdowns}")
        click.echo(f"planted in {self.cell}: {self.steps} steps, {found:+.1%} by `bench run`")

    def _slowdowns(
        self, files: Files, tried: list[int], scratch: Path
    ) -> tuple[dict[int, float], bool]:
        trees = {0: files} | {steps: self.into(files, steps) for steps in tried}
        folders = {s: write(scratch / f"{self.op}-{s}", own) for s, own in trees.items()}
        given = [f"{steps}={folder}" for steps, folder in folders.items()]
        rows = fieldbench.run(
            self.field, self.op, mode=self.mode, impl="user/*", with_=given, effort=0.05, budget=5
        )
        ns = dict(zip(rows.impl, rows.ns, strict=True))
        noisy = bool((rows.reason == NEVER_QUIET).any())
        return {steps: ns[f"user/{steps}"] / ns["user/0"] - 1 for steps in tried}, noisy

    @property
    def cell(self) -> str:
        return f"{self.field}/{self.op}/{self.mode}/subject/default"


class Lab:
    def __init__(self, folder: Path, seed: int, effort: float) -> None:
        self.folder, self._rng, self._effort = folder, Random(seed), effort
        self.files = {f"{field}.s": tuned(field) for field in FIELDS}
        self._latest = moved(self.files, self._rng)
        self._git("init", "--quiet")

    def _git(self, *words: str) -> None:
        settings = ["-c", "user.name=lab", "-c", "user.email=lab@example.org"]
        subprocess.run(["git", *settings, *words], cwd=self.folder, check=True)

    def advance(self) -> Files:
        """Commits one layout, and returns another for the working tree."""
        write(self.folder / "subject", self._latest)
        self._git("add", "subject")
        self._git("commit", "--quiet", "--no-verify", "--no-gpg-sign", "--message", "Move")
        self._latest = moved(self.files, self._rng)
        return self._latest

    def gate(self, files: Files, *options: str) -> tuple[Cells, float]:
        write(self.folder / "subject", files)
        command = [sys.executable, "-m", "fieldbench", "ci", "--base=HEAD", "--with=subject"]
        command += [f"--field={','.join(FIELDS)}", f"--op={','.join(OPS)}", "--format=json"]
        command += [f"--effort={self._effort}", *options]
        env = os.environ | {"GITHUB_STEP_SUMMARY": ""}
        started = time.monotonic()
        done = subprocess.run(
            command, cwd=self.folder, env=env, stdout=subprocess.PIPE, check=False
        )
        seconds, answer = time.monotonic() - started, json.loads(done.stdout)
        assert (done.returncode == 1) == answer["failed"]
        tally = Counter(cell["verdict"] for cell in answer["cells"])
        worst = max(answer["cells"], key=lambda cell: cell["ratio"])
        click.echo(
            f"  {seconds:4.1f} s, load {os.getloadavg()[0]:.1f}: {dict(tally)}; "
            f"highest {worst['cell']} {worst['ratio'] - 1:+.2%}",
            err=True,
        )
        return answer["cells"], seconds


def slower(cells: Cells) -> set[str]:
    return {cell["cell"] for cell in cells if cell["verdict"] == "slower"}


def try_moved(lab: Lab, runs: int) -> bool:
    results = [lab.gate(lab.advance()) for _ in range(runs)]
    alarms, seconds = sum(bool(slower(cells)) for cells, _ in results), [s for _, s in results]
    tally = Counter(cell["verdict"] for cells, _ in results for cell in cells)
    undecided = tally["too noisy"] + tally["borderline"]
    click.echo(
        f"moved: {alarms} false alarms in {runs} runs; of {tally.total()} cells {dict(tally)}; "
        f"a run took {median(seconds):.0f} s (median), {max(seconds):.0f} s at most"
    )
    return alarms <= runs / 30 and undecided <= tally.total() / 10


def try_planted(lab: Lab, runs: int, scratch: Path) -> bool:
    plants = [
        Plant("p384", "mul", "latency", LONGER_CHAIN, 11),
        Plant("p256", "inv", "throughput", MORE_WORK, 8),
    ]
    for plant in plants:
        plant.calibrate(lab.files, scratch)
    seen: dict[str, Cells] = {plant.cell: [] for plant in plants}
    for number in range(runs):
        plant = plants[number % len(plants)]
        cells, _ = lab.gate(plant.into(lab.advance(), plant.steps))
        seen[plant.cell] += [cell for cell in cells if cell["cell"] == plant.cell]
    caught = {name: sum(c["verdict"] == "slower" for c in own) for name, own in seen.items()}
    for name, own in seen.items():
        found = " ".join(f"{cell['ratio'] - 1:+.1%}" for cell in own)
        click.echo(f"planted: caught {caught[name]} of {len(own)} in {name}, measured as {found}")
    return sum(caught.values()) >= runs * 19 / 20


def try_instructions(lab: Lab, runs: int) -> bool:
    places, caught = [(field, op) for field in FIELDS for op in OPS], 0
    for number in range(runs):
        field, op = places[number % len(places)]
        files, label = lab.advance(), f"\nbench_{op}:\n"
        longer = {f"{field}.s": files[f"{field}.s"].replace(label, f"{label}\tnop\n")}
        cells, _ = lab.gate(files | longer, "--metric=instructions")
        caught += slower(cells) == {f"{field}/{op}/throughput/subject/default"}
    click.echo(f"one added instruction: caught, and in that cell alone, in {caught} of {runs} runs")
    return caught == runs


@click.command(help=__doc__)
@click.option("--moved", "unchanged", default=30, help="Runs of unchanged code.")
@click.option("--planted", default=20, help="Runs with one cell 6% slower.")
@click.option("--instructions", default=12, help="Runs with one more instruction.")
@click.option("--effort", default=0.05, help="Of the check, which every new layout needs.")
@click.option("--seed", default=1, help="Chooses the layouts.")
def main(unchanged: int, planted: int, instructions: int, effort: float, seed: int) -> None:
    click.echo(f"{host.cpu_name()}, {len(host.usable_cpus())} of {os.cpu_count()} cores")
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as scratch:
        lab = Lab(Path(folder), seed, effort)
        met = [
            not unchanged or try_moved(lab, unchanged),
            not planted or try_planted(lab, planted, Path(scratch)),
            not instructions or try_instructions(lab, instructions),
        ]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()

"""Defines one row of a result file. The order of the attributes is the order of the columns."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

FORMAT_VERSION = 1
KEY = ("machine", "platform", "field", "curve", "op", "mode", "impl")
REQUIRED = ("format_version", *KEY, "status")
MODES = ("latency", "throughput")
PASSED = ("ok", "noisy")
FINDINGS = ("wrong", "crashed", "timeout")
ABSENT = ("unsupported", "unavailable")
STATUSES = (*PASSED, *FINDINGS, *ABSENT)
LEAK_TESTS = ("passed", "leaks", "untested")


@dataclass(frozen=True, kw_only=True)
class Row:
    format_version: int = FORMAT_VERSION
    machine: str
    platform: str
    field: str
    curve: str = ""
    op: str
    mode: str  # latency or throughput; empty for a row that is only checked
    impl: str
    library: str
    status: str  # ok, noisy, wrong, crashed, timeout, unsupported, unavailable
    reason: str = ""  # one line
    constant_time: str = "unknown"  # yes, no, unknown
    canonical: str = "unknown"

    # Per operation and, in throughput, per lane.
    ns: float | None = None
    ns_low: float | None = None
    ns_high: float | None = None
    cycles: float | None = None
    instructions: float | None = None
    samples: tuple[float, ...] = ()  # ns of each restart
    cycles_source: str = ""  # counter, estimate, model
    timer: str = ""  # hyperfine, device; empty for the worker's own clock
    counted_by: str = ""  # qemu, steps, simulator
    floor_ns: float | None = None  # an empty call in the same loop

    # Field operations that one curve operation executed, under `--metric operations`.
    field_muls: float | None = None
    field_sqrs: float | None = None
    field_invs: float | None = None
    reductions: float | None = None

    note: str = ""  # to be shown beside the figure; several are joined by "; "
    cases: int | None = None  # checked against the oracle
    skipped: int | None = None  # outside the implementation's declared limits
    modulus: str = ""  # 0x..., or a polynomial
    word_bits: int | None = None
    lanes: int | None = None
    library_version: str = ""
    library_build: str = ""
    compiler: str = ""
    flags: str = ""
    cpu: str = ""
    core_type: str = ""
    seed: int | None = None
    commit: str = ""
    date: str = ""
    fieldbench_version: str = ""

    # These are only for a GPU, which `cpu` then names.
    driver: str = ""
    batch: int | None = None  # the values of one timed launch
    transfer_ns: tuple[float, ...] = ()  # of whole batches of 1, 2, 4... with their transfers

    counterexamples: str = ""  # up to three, joined by " | "; each is "label = value; ..."
    leak_test: str = "untested"  # passed, leaks, untested; `constant_time` is only the declaration
    leak_reason: str = ""  # where it leaks, or why a test that was tried has no verdict
    field_as_typed: str = ""  # what tables call the field, if not by its name
    proof: str = ""  # proved, refuted, open; empty if none was tried, or it is out of scope
    proof_reason: str = (
        ""  # what was proved, the obligation that is left, or why it is out of scope
    )

    @property
    def breaks_its_claim(self) -> bool:
        return self.constant_time == "yes" and self.leak_test == "leaks"

    @property
    def on_gpu(self) -> bool:
        return bool(self.driver)


def tally(rows: Sequence[Row]) -> str:
    """Returns how many of the rows have each status, as in `3 ok, 1 noisy`."""
    counts = Counter(row.status for row in rows)
    return ", ".join(f"{count} {status}" for status, count in counts.items())

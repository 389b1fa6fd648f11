"""Writes the tables of docs/speed.md and the README's headline from results/speed-run.csv.

Each stands between a line `<!-- speed: NAME -->` and a line `<!-- end -->`.
"""

import math
import re
import statistics
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from fieldbench import paths, store
from fieldbench.catalog.config import Catalog
from fieldbench.report.names import distinct, is_batch
from fieldbench.store import Row
from fieldbench.store.row import FINDINGS, PASSED

SAVED = paths.ROOT / "results" / "speed-run.csv"
PAGES = (paths.ROOT / "README.md", paths.ROOT / "docs" / "speed.md")
OURS, TUNED, VARIABLE_TIME = "fieldgen", "fieldgen/tuned", "fieldgen/tuned-var"
LANES, SUBGROUP = "fieldgen/tuned-lanes", "+subgroup"
PRODUCTS = [(op, mode) for op in ("mul", "sqr") for mode in ("latency", "throughput")]

Rivals = Callable[[Row], bool]


def any_peer(row: Row) -> bool:
    return row.library != OURS and not is_batch(row)


def constant_time_peer(row: Row) -> bool:
    return any_peer(row) and row.constant_time == "yes"


def peer_of_any_width(row: Row) -> bool:
    return row.library != OURS


def time_of(row: Row) -> float:
    return row.ns or math.inf


def spelled(ratio: float) -> str:
    """Returns the ratio as text. A loss is bold, and has the digits that keep it below 1."""
    if ratio < 1:
        return f"**{min(ratio, 0.999):.{2 if ratio < 0.995 else 3}f}**"
    return f"{ratio:.{2 if ratio < 10 else 1}f}"


@dataclass(frozen=True)
class Lead:
    """Our row, and that of its fastest rival in the same run."""

    ours: Row
    rival: Row

    @property
    def ratio(self) -> float:
        return time_of(self.rival) / time_of(self.ours)

    @property
    def is_noisy(self) -> bool:
        return "noisy" in (self.ours.status, self.rival.status)

    @property
    def figure(self) -> str:
        return spelled(self.ratio) + "†" * self.is_noisy

    def __str__(self) -> str:
        return f"{self.figure} {self.rival.library}"


@dataclass(frozen=True)
class Subject:
    """A field or a curve, with its timed rows. `limit` is added to the names of our variants."""

    name: str
    rows: Sequence[Row]
    limit: str = ""

    @property
    def title(self) -> str:
        return f"{self.name}, subgroup" if self.limit else self.name

    @property
    def has_batch_peer(self) -> bool:
        return any(row.library != OURS and is_batch(row) for row in self.rows)

    def fastest(self, op: str, mode: str, among: Rivals) -> Row | None:
        chosen = (row for row in self.rows if (row.op, row.mode) == (op, mode) and among(row))
        return min(chosen, key=time_of, default=None)

    def ours(self, op: str, mode: str = "throughput", impl: str = TUNED) -> Row | None:
        return self.fastest(op, mode, lambda row: row.impl == impl + self.limit)

    def lead(
        self, op: str, mode: str = "throughput", impl: str = TUNED, rivals: Rivals = any_peer
    ) -> Lead | None:
        ours, rival = self.ours(op, mode, impl), self.fastest(op, mode, rivals)
        return Lead(ours, rival) if ours and rival else None

    def over_gmp(self) -> Lead | None:
        return self.lead("mul", "latency", rivals=lambda row: row.library == "gmp")


def cycles(row: Row | None, unit: int = 1) -> str:
    if not row or not row.cycles:
        return ""
    count = row.cycles / unit
    return f"{count:,.{0 if count >= 10 else 1 if count >= 1 else 2}f}"


def table(header: Sequence[str], lines: Iterable[Sequence[object]]) -> str:
    texts = [header, *([str(cell or "") for cell in line] for line in lines)]
    printed = [f"| {' | '.join(line)} |".replace("|  ", "| ") for line in texts]
    return "\n".join([printed[0], "|---" * len(header) + "|", *printed[1:]])


def products(fields: Sequence[Subject]) -> str:
    def line(field: Subject) -> list[object]:
        both = " / ".join(cycles(field.ours("mul", mode)) for mode in ("latency", "throughput"))
        return [field.name, both, *(field.lead(op, mode) for op, mode in PRODUCTS)]

    header = ["Field", "`mul` cycles", *(f"`{op}` {mode}" for op, mode in PRODUCTS)]
    return table(header, map(line, fields))


def long_operation(subjects: Sequence[Subject], op: str, unit: int, header: Sequence[str]) -> str:
    def line(subject: Subject) -> list[object]:
        return [
            subject.title,
            cycles(subject.ours(op), unit),
            subject.lead(op, rivals=constant_time_peer),
            subject.lead(op),
            subject.lead(op, impl=VARIABLE_TIME),
        ]

    against = ["Against constant-time peers", "Against all", "`tuned-var` against all"]
    return table([*header, *against], map(line, subjects))


def batch_leads(subject: Subject) -> tuple[Lead | None, Lead | None]:
    """Returns the leads of our code in lanes over our scalar code, and over the fastest peer.

    A peer's batch call may be a mere loop, so its scalar rivals count too.
    """
    op = "pmul" if subject.rows[0].curve else "mul"
    lanes = subject.ours(op, impl=LANES)
    impl = LANES if lanes and "a loop over the scalar code" not in lanes.note else TUNED
    if impl == TUNED and not subject.has_batch_peer:
        return None, None
    scalar = subject.lead(op, impl=impl, rivals=lambda row: row.impl == TUNED + subject.limit)
    peers = subject.lead(op, impl=impl, rivals=peer_of_any_width)
    return scalar if impl == LANES else None, peers


def batches(subjects: Sequence[Subject]) -> str:
    lines = []
    for subject in subjects:
        scalar, peers = batch_leads(subject)
        if either := scalar or peers:
            ours = either.ours
            own = scalar and scalar.figure
            lines.append([subject.title, f"`{ours.op}`", ours.lanes or 1, cycles(ours), own, peers])
    header = ["Subject", "Operation", "Our lanes", "Cycles a value", "Against `tuned`"]
    return table([*header, "Against all peers"], lines)


def product_count(limbs: int, is_special: bool) -> int:
    """Returns the products in a schoolbook `mul`, with Montgomery's if the prime is general."""
    return limbs**2 if is_special else 2 * limbs**2 + limbs


def distances(special: Sequence[Subject], general: Sequence[Subject]) -> str:
    lines = []
    for field in (*special, *general):
        row = field.ours("mul")
        if row and row.cycles:
            words = -(-int(row.modulus, 16).bit_length() // 64)
            count = product_count(words, field in special)
            lines.append([field.name, count, f"{row.cycles / count:.2f}"])
    return table(["Field", "Word products", "Cycles for each"], lines)


def vector_distances(special: Sequence[Subject], general: Sequence[Subject]) -> str:
    lines = []
    for field in (*special, *general):
        row = field.ours("mul", impl=LANES)
        if row and row.cycles and row.lanes and (found := re.search(r"(\d+) limbs", row.note)):
            limbs = int(found[1])
            count = product_count(limbs, field in special)
            count *= 2 if "IFMA" in row.note else 1  # It takes an instruction for each half.
            lines.append([field.name, limbs, count, f"{row.cycles * row.lanes / count:.2f}"])
    return table(["Field", "Limbs", "Vector products", "Cycles for each"], lines)


def span(leads: Iterable[Lead | None]) -> list[str]:
    """Returns the range of the leads, their geometric mean, and how many of them are losses."""
    found = sorted(filter(None, leads), key=lambda lead: lead.ratio)
    if not found:
        return ["not measured", "", ""]
    mean = statistics.geometric_mean(lead.ratio for lead in found)
    losses = sum(lead.ratio < 1 for lead in found)
    return [
        f"{found[0].figure} to {found[-1].figure}",
        spelled(mean) + "†" * any(lead.is_noisy for lead in found),
        f"**{losses} of {len(found)}**" if losses else f"0 of {len(found)}",
    ]


def machine(rows: Sequence[Row]) -> str:
    ours = [row for row in rows if row.library == OURS and row.ns]
    cpus, compilers, commits = (
        ", ".join(distinct(values))
        for values in zip(*((row.cpu, row.compiler, row.commit[:7]) for row in ours), strict=True)
    )
    peers = [row for row in rows if row.library != OURS]
    versions = sorted({f"{row.library} {row.library_version}".strip() for row in peers if row.ns})
    text = f"The run: {cpus}; {compilers}; commit {commits}.\n\nThe peers: {', '.join(versions)}."
    failed = [row for row in peers if row.status in (*FINDINGS, "unavailable")]
    causes = distinct(f"`{row.impl}` on {row.curve or row.field} ({row.status})" for row in failed)
    return f"{text}\n\nThese got no time: {', '.join(causes)}." if causes else text


class Run:
    def __init__(self, saved: Sequence[Row]) -> None:
        self.rows = [row for row in saved if row.status in PASSED and row.ns]
        self._saved, self._catalog = saved, Catalog()
        self.fields = [
            Subject(name, [row for row in self.rows if row.field == name and not row.curve])
            for name in distinct(row.field for row in self.rows if not row.curve)
        ]
        self.curves = []
        for name in distinct(row.curve for row in self.rows if row.curve):
            own = [row for row in self.rows if row.curve == name]
            limits = ["", SUBGROUP] if any(row.impl == TUNED + SUBGROUP for row in own) else [""]
            self.curves += [Subject(name, own, limit) for limit in limits]

    def family(self, subjects: Sequence[Subject], *families: str) -> list[Subject]:
        return [s for s in subjects if self._catalog.field(s.rows[0].field).family in families]

    def primes(self) -> tuple[list[Subject], list[Subject], list[Subject]]:
        """Returns the fields of special primes, those of general ones, and those of one word."""
        primes = self.family(self.fields, "prime")
        small = [field for field in primes if int(field.rows[0].modulus, 16) < 2**64]
        large = [field for field in primes if field not in small]
        general = [field for field in large if field.name.startswith(("random", "bn", "bls"))]
        return [field for field in large if field not in general], general, small

    def headline(self) -> str:
        special, general, small = self.primes()
        groups = {
            "special primes": special,
            "general primes": general,
            "primes of one word": small,
            "binary fields": self.family(self.fields, "binary"),
            "Fp2 and the optimal extension": self.family(self.fields, "extension", "quadratic"),
        }
        leads = {
            f"`mul` and `sqr`, {title}": [field.lead(*cell) for field in own for cell in PRODUCTS]
            for title, own in groups.items()
        }
        leads["`mul` latency against GMP alone"] = [f.over_gmp() for f in special + general]
        leads["`inv`"] = [field.lead("inv") for field in self.fields]
        # A peer that takes only the subgroup can beat code for the whole curve, and counts there.
        whole = [curve for curve in self.curves if not curve.limit]
        kinds = {
            "in odd characteristic": self.family(whole, "prime", "quadratic"),
            "on binary curves": self.family(whole, "binary"),
            "by our code for the subgroup": [curve for curve in self.curves if curve.limit],
        }
        leads |= {f"`pmul` {kind}": [c.lead("pmul") for c in own] for kind, own in kinds.items()}
        batched = [subject for subject in self.fields + whole if subject.has_batch_peer]
        leads["In batches, where a peer has them"] = [batch_leads(s)[1] for s in batched]
        lines = ([title, *span(own)] for title, own in leads.items())
        return table(["Operation", "Ratios", "Geometric mean", "Cells lost"], lines)

    def parts(self) -> dict[str, str]:
        special, general, small = self.primes()
        return {
            "headline": self.headline(),
            "special primes": products(special),
            "general primes": products(general + small),
            "other fields": products(self.family(self.fields, "binary", "extension", "quadratic")),
            "inversion": long_operation(self.fields, "inv", 1, ["Field", "Cycles"]),
            "pmul": long_operation(self.curves, "pmul", 1000, ["Curve", "Thousands of cycles"]),
            "batches": batches(self.fields + self.curves),
            "distances": distances(special, general),
            "vector distances": vector_distances(special, general),
            "machine": machine(self._saved),
        }


def filled(page: str, parts: dict[str, str]) -> str:
    marked = re.compile(r"(<!-- speed: (.+?) -->\n).*?(<!-- end -->)", re.DOTALL)
    return marked.sub(lambda found: f"{found[1]}\n{parts[found[2]]}\n\n{found[3]}", page)


def main() -> None:
    parts = Run(store.to_rows(store.load(SAVED))).parts()
    for page in PAGES:
        page.write_text(filled(page.read_text(encoding="utf-8"), parts), encoding="utf-8")


if __name__ == "__main__":
    main()

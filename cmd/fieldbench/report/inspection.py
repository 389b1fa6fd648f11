"""Writes the text of `bench inspect`, which opens with what matters most."""

from collections.abc import Iterator
from itertools import groupby

from fieldbench.catalog.subjects import Subject
from fieldbench.machine import pipeline
from fieldbench.machine.trace import Class
from fieldbench.report.formats import table
from fieldbench.report.layouts.cells import ratio_text
from fieldbench.report.quantities import TIME
from fieldbench.report.sheet import Block, Column, Report, Sheet, SheetCell
from fieldbench.runs.inspection import Call, Inspection

# These are rough cycles of one more instruction. They only put the differences in order.
_WEIGHTS = {
    None: 0.25,
    Class.MULTIPLICATIONS: 1.0,
    Class.DIVISIONS: 25.0,
    Class.CARRIES: 0.5,
    Class.STACK: 0.5,
    Class.BRANCHES: 0.5,
    Class.CALLS: 2.0,
}
_EXTENSIONS = {
    "carry-less multiplication": ("pclmul", "vpclmul"),
    "52-bit vector multiplication": ("vpmadd52",),
    "two carry chains (adcx and adox)": ("adox",),
    "mulx, which leaves the flags alone": ("mulx",),
}
_NOTABLE = 1.1  # A smaller ratio of two counts is no difference.
_MOST_DIFFERENCES, _MOST_FUNCTIONS = 3, 20


def describe(inspection: Inspection) -> str:
    call, rival = inspection.call, inspection.rival
    parts = [
        [_headline(call, rival), *(f"  - {text}" for text in differences(call, rival))],
        [_mix(call, rival)],
        [*_limit(inspection.subject, call), _model(call), f"Binary: {call.binary}"],
        list(_listing(call)) if call.path else [_profile(call)],
    ]
    return "\n\n".join("\n".join(part) for part in parts) + "\n"


def _time(call: Call) -> str:
    return f"{call.row.ns:,.1f} ns" + " (noisy)" * (call.row.status == "noisy")


def _headline(call: Call, rival: Call | None) -> str:
    row = call.row
    text = f"{row.impl}: {row.op} on {row.curve or row.field} takes {_time(call)} in throughput"
    if rival is None:
        return f"{text}, and has no rival here."
    ratio = ratio_text(row, rival.row, TIME)
    relation = "a tie with" if ratio == "tie" else f"{ratio} times"
    return f"{text}: {relation} the fastest other row, {rival.row.impl} at {_time(rival)}."


def _number(count: float) -> str:
    return f"{count:,.1f}".removesuffix(".0")


def differences(call: Call, rival: Call | None) -> list[str]:
    """Returns what the slower of the two does more of, or does without, the costliest first."""
    if rival is None:
        return []
    slow, fast = sorted((call, rival), key=lambda side: side.row.ns or 0, reverse=True)
    costs = {}
    for kind, weight in _WEIGHTS.items():
        more, fewer = slow.count(kind), fast.count(kind)
        if more > _NOTABLE * fewer:
            what = "accesses to the stack" if kind is Class.STACK else kind or "instructions"
            text = f"{slow.row.impl} executes {_number(more)} {what}, against {_number(fewer)}."
            costs[text] = weight * (more - fewer)
    found = sorted(costs, key=costs.__getitem__, reverse=True)
    for extension, prefixes in _EXTENSIONS.items():
        uses = [any(name.startswith(prefixes) for name in c.mnemonics()) for c in (slow, fast)]
        if uses == [False, True]:
            found.insert(1, f"Only {fast.row.impl} uses {extension}.")
            break
    return found[:_MOST_DIFFERENCES] or [
        "No count sets the slower one apart; look at the order of its instructions."
    ]


def _mix(call: Call, rival: Call | None) -> str:
    calls = [call, rival] if rival else [call]
    lines = [
        [kind or "instructions", *(_number(side.count(kind)) for side in calls)]
        for kind in (None, *Class)
    ]
    in_lanes = any((side.row.lanes or 1) > 1 for side in calls)
    title = "The mix for each value" if in_lanes else "The mix of one call"
    return _table(title, ["", *(side.row.impl for side in calls)], lines)


def _table(title: str, headers: list[str], lines: list[list[str]]) -> str:
    columns = [Column(header, numeric=bool(index)) for index, header in enumerate(headers)]
    block = Block("", [list(map(SheetCell, line)) for line in lines])
    return table.write(Report([Sheet(title, columns, [block])], [], [])).rstrip()


def _limit(subject: Subject, call: Call) -> Iterator[str]:
    """Yields what the multiplier alone allows, at one multiplication a cycle."""
    row, field = call.row, subject.field
    if made := call.count(Class.MULTIPLICATIONS):
        taken = f"; the call takes about {row.cycles:,.0f}" if row.cycles else ""
        cycles = f"{_number(made)} cycle{'s' * (made != 1)}"
        yield f"At one a cycle, its multiplications take {cycles}{taken}."
    if row.op not in ("mul", "imul", "sqr") or (row.op, field.family) == ("sqr", "binary"):
        return
    bits = row.word_bits or 64
    described = subject.description()
    words = -(-int(described["bits"]) // bits)
    words *= int(described["degree"]) if field.family in ("extension", "quadratic") else 1
    products = words * (words + 1) // 2 if row.op == "sqr" else words**2
    yield (
        f"The multiplier's limit for {words} × {bits} bits is {products:,} "
        f"cycle{'s' * (products > 1)}: the schoolbook product, before any reduction."
    )


def _model(call: Call) -> str:
    if not call.path:
        return "The call is too long for llvm-mca, and for a listing."
    if not pipeline.is_installed():
        return "With llvm-mca (sudo apt install llvm) this would also show the bottleneck."
    if (found := pipeline.bottleneck(call.path)) is None:
        return "llvm-mca has no model of these instructions on this CPU."
    return f"llvm-mca's model gives {found.cycles:,.0f} cycles a call, limited by {found.cause}."


def _listing(call: Call) -> Iterator[str]:
    """Yields each instruction once, under its function, with its count and its source line."""
    width = max(len(step.site.text) for step in call.executed)
    for function, steps in groupby(call.executed, lambda step: call.functions[step.site]):
        yield f"{function}:"
        for step in steps:
            times, line = f"{step.count}×" * (step.count > 1), call.lines.get(step.site, "")
            yield f"{step.site.address:8x} {times:>5}  {step.site.text:{width}}  {line}".rstrip()


def _profile(call: Call) -> str:
    profile = call.profile()
    shown = profile.most_common(_MOST_FUNCTIONS)
    if others := len(profile) - len(shown):
        shown.append((f"{others} others", profile.total() - sum(count for _, count in shown)))
    lines = [[name, f"{count:,}", f"{count / profile.total():.1%}"] for name, count in shown]
    return _table("Profile", ["function", "instructions", "share"], lines)

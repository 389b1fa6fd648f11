"""Times one kernel by our clock and by hyperfine's, for `bench doctor --clock`."""

from dataclasses import dataclass
from random import Random

from fieldbench import stats
from fieldbench.errors import InputError
from fieldbench.measure.sample import Sampler
from fieldbench.measure.slope import Slopes, slopes
from fieldbench.options import Options
from fieldbench.runs.observer import Observer
from fieldbench.runs.plan import Plan, make_plan
from fieldbench.runs.rows import RowMaker
from fieldbench.runs.run import finished_slots
from fieldbench.runs.stages import workload_of
from fieldbench.stats import Estimate
from fieldbench.store.row import Row
from fieldbench.toolchain import host, hyperfine
from fieldbench.toolchain.implementations import load_adapters

KERNEL = Options(field=("p256",), op=("mul",), mode=("latency",))
TOLERANCE = 0.03
_CONFIDENCE = 0.99


@dataclass(frozen=True)
class Clocks:
    row: Row  # as `bench` reports it
    slopes: Slopes

    @property
    def ratio(self) -> Estimate:
        """Returns hyperfine's time over ours in the same processes, and so disturbed alike."""
        pairs = zip(self.slopes.outside, self.slopes.inside, strict=True)
        return stats.estimate([outside / inside for outside, inside in pairs], _CONFIDENCE)

    @property
    def filtered(self) -> Estimate:
        """Returns hyperfine's time over the reported one, which disturbance can only raise."""
        return stats.ratio(self.slopes.outside, self.row.samples, _CONFIDENCE)

    def warning(self) -> str:
        if self.ratio.low > 1 + TOLERANCE or self.ratio.high < 1 - TOLERANCE:
            return (
                f"the clocks differ by {self.ratio.value - 1:+.1%} in the same processes, which "
                "noise does not explain. Check the system's clock source before you trust a time."
            )
        if self.filtered.high < 1 - TOLERANCE and self.row.status == "ok":
            return (
                f"hyperfine's figure is {1 - self.filtered.value:.1%} below ours, which noise does "
                "not explain. Check that the clock rate is steady, and try again."
            )
        return ""


def compare_clocks() -> Clocks:
    """Returns the kernel's row from a usual run, and then hyperfine's timing of the same worker."""
    hyperfine.require()
    generators = [adapter for adapter in load_adapters(()) if adapter.generator]
    first = make_plan(KERNEL, adapters=generators).jobs[0]  # It needs no library to be installed.
    [[slot]] = finished_slots(Plan(KERNEL, [[first]]), Observer())
    found = None
    if slot.cell and slot.reading:
        sampler = Sampler(workload_of(slot.job, KERNEL), Random(KERNEL.seed))
        found = slopes(slot.cell, sampler, host.choose_cpus(None)[0])
    row = RowMaker(KERNEL).row(slot)
    if found is None:
        raise InputError(f"the clocks cannot be compared: {row.impl} {row.status} ({row.reason}).")
    return Clocks(row, found)

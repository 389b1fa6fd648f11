"""`bench doctor --clock`: our clock beside hyperfine's, on one kernel."""

from collections.abc import Callable
from dataclasses import dataclass

from fieldbench import stats
from fieldbench.errors import InputError
from fieldbench.measure.run import Run, Slot
from fieldbench.measure.sample import Cell, Sampler
from fieldbench.measure.slope import Slopes, slopes
from fieldbench.options import Options
from fieldbench.stats import Estimate
from fieldbench.store.row import Row
from fieldbench.toolchain import hyperfine

KERNEL = Options(field=("p256",), op=("mul",), mode=("latency",), impl=("fieldgen/tuned",))
TOLERANCE = 0.03
_CONFIDENCE = 0.99


@dataclass(frozen=True)
class Clocks:
    row: Row  # as `bench` reports it
    slopes: Slopes

    @property
    def ratio(self) -> Estimate:
        """Hyperfine's over ours in the same processes, where a disturbance reaches both alike."""
        pairs = zip(self.slopes.outside, self.slopes.inside, strict=True)
        return stats.estimate([outside / inside for outside, inside in pairs], _CONFIDENCE)

    @property
    def filtered(self) -> Estimate:
        """Hyperfine's over the reported figure. Disturbance can raise it, but not lower it."""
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


class _TwiceTimed(Run):
    found: Slopes | None = None

    def _time(
        self, cells: dict[Slot, Cell], sampler: Sampler, advance: Callable[[float], None]
    ) -> dict[Slot, Row]:
        rows = super()._time(cells, sampler, advance)
        for slot in rows:
            sampler.wait_for = None
            self.found = slopes(cells[slot], sampler, self._cpus[0])
        return rows if self.found else {}


def compare_clocks() -> Clocks:
    hyperfine.require()
    run = _TwiceTimed(KERNEL, checking=False)
    [[row]] = run.rows()
    if run.found is None:
        raise InputError(f"the clocks cannot be compared: {row.impl} {row.status} ({row.reason}).")
    return Clocks(row, run.found)

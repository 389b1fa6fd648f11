"""Chooses the builder and the timer of each platform."""

from pathlib import Path
from typing import NamedTuple

from fieldbench.catalog.manifest import split_flags
from fieldbench.catalog.names import look_up
from fieldbench.catalog.ops import METRICS
from fieldbench.catalog.platforms import Platform
from fieldbench.errors import InputError
from fieldbench.measure.board import BoardSchedule
from fieldbench.measure.device import DeviceClock
from fieldbench.measure.timer import Timer
from fieldbench.measure.timers import Hyperfine, InstructionCounter, OperationCounter, WorkerClock
from fieldbench.options import Options
from fieldbench.toolchain import host, hyperfine
from fieldbench.toolchain.build import Builder, CBuilder
from fieldbench.toolchain.compiler import Toolchain
from fieldbench.toolchain.cuda_build import CudaBuilder


class Tools(NamedTuple):
    builder: Builder
    timer: Timer


class Equipment:
    """Hands out the tools of one run. Relative paths in --cflags start at `start`."""

    def __init__(self, options: Options, start: Path | None = None) -> None:
        self.metric = look_up("metric", options.metric, {m: m for m in METRICS})
        self._core, self._cores = options.cpu, host.placement(options.cpu)
        self._cflags, self._start = split_flags(options.cflags, "--cflags"), start
        # All timed platforms share one clock, so that their samples are interleaved.
        self._clock = self._chosen_clock(options.timer)
        self._board_clocks: dict[object, WorkerClock] = {}
        self._tools: dict[Platform, Tools] = {}

    def tools(self, platform: Platform) -> Tools:
        """Returns the same tools whenever it is given the same platform."""
        return self._tools.get(platform) or self._tools.setdefault(platform, self._make(platform))

    def _make(self, platform: Platform) -> Tools:
        if platform.device:
            if self.metric != "time" or not isinstance(self._clock, WorkerClock):
                raise InputError(
                    f"the platform {platform.name} is timed by the GPU's own clock. "
                    "Leave out --metric and --timer."
                )
            return Tools(CudaBuilder(Toolchain(platform), self._cflags, self._start), DeviceClock())
        counting = self.metric == "operations"
        builder = CBuilder(Toolchain(platform, self._core), self._cflags, counting, self._start)
        if platform.host:
            clock = self._board_clock(builder.toolchain)
            return Tools(builder, OperationCounter(clock) if counting else clock)
        if counting:
            return Tools(builder, OperationCounter(WorkerClock(self._cores)))
        if self.metric == "instructions" or not platform.is_timed:
            return Tools(builder, InstructionCounter(builder.launcher))
        return Tools(builder, self._clock)

    def _board_clock(self, toolchain: Toolchain) -> WorkerClock:
        """Returns one clock for all the platforms on the same cores of a board."""
        platform, cores = toolchain.platform, toolchain.placement
        if self.metric == "instructions" or not isinstance(self._clock, WorkerClock):
            raise InputError(
                f"the platform {platform.name} is on {platform.host}, where only the workers' own "
                "clock serves. Leave out --metric instructions and --timer."
            )
        clock = WorkerClock(cores, BoardSchedule)
        return self._board_clocks.setdefault((platform.host, cores), clock)

    def _chosen_clock(self, name: str) -> Timer:
        clocks: dict[str, Timer] = {
            "worker": WorkerClock(self._cores),
            "hyperfine": Hyperfine(self._cores.numbers[0]),
        }
        clock = look_up("timer", name, clocks, "The timers are worker and hyperfine.")
        if isinstance(clock, Hyperfine):
            if self.metric != "time":
                raise InputError(
                    f"--timer hyperfine measures time, not {self.metric}. Leave one option out."
                )
            hyperfine.require()
        return clock

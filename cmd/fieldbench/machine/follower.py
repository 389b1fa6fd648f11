"""Follows the secrets of one `follow` request, as the events of cmd/worker/follow.c direct."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from enum import IntEnum

from msgspec.structs import replace

from fieldbench.machine import mix, symbols
from fieldbench.machine.closers import Closer, closer_for
from fieldbench.machine.instruction import Instruction
from fieldbench.machine.shadow import Shadow
from fieldbench.machine.stretch import Cutter, Stretch
from fieldbench.machine.trace import CannotFollowError, Executed, Leak, Settings, Site, Trace
from fieldbench.machine.tracee import AX, CX, DX, PC, SP, Mapping, Tracee

_STOP_COST = 25  # A stop of the worker takes as long as following this many instructions.
_LONGEST_PATH = 2_500  # instructions
_FIXED_ADDRESS = b"\x02\x00"  # ET_EXEC, in an ELF header


class Event(IntEnum):
    VALUE = 0x666F6C00  # This memory holds secret operands.
    ENCODING = VALUE + 1  # These bytes are about to be decoded into those operands again.
    SCALAR = VALUE + 2
    CALL = VALUE + 3
    RESULT = VALUE + 4


class Follower:
    """Serves one request, from its first event on."""

    def __init__(self, tracee: Tracee, shadow: Shadow, cutter: Cutter, settings: Settings) -> None:
        self._tracee, self._shadow, self._cutter, self._settings = tracee, shadow, cutter, settings
        self._mappings = tracee.mappings()
        self._stretches: dict[int, tuple[Stretch, Closer | None]] = {}
        self._path: list[Stretch] = []
        self._work_left = settings.limit
        self._following = self._called = self._finished = False
        self._has_pointers = self._decoder_leaks = False
        self._public = self._entries(settings.public_results)
        self._public_frames: list[tuple[int, str]] = []
        self._made_public: dict[str, None] = {}
        shadow.clear()

    def follow(self) -> Trace:
        """Returns the trace, and leaves the worker stopped at its last event."""
        tracee, failure = self._tracee, None
        try:
            while self._take_event():
                if self._following:
                    self._follow_to_event()
                else:
                    tracee.run_freely()
        except CannotFollowError as error:
            failure = error
        tracee.release()
        while not self._finished:
            tracee.run_freely()
            self._finished = tracee.registers[AX] == Event.RESULT
        known = {i.address: i for stretch, _ in self._stretches.values() for i in _all(stretch)}
        leaks = self._shadow.leaks if self._called else {}
        trace = Trace(
            leaks=tuple(Leak(kind, self._site(known[address])) for address, kind in leaks),
            gave_up=str(failure or ""),
            public_results=tuple(self._made_public),
        )
        return self._with_listing(trace) if self._settings.listing else trace

    def _take_event(self) -> bool:
        """Returns whether more events are to come."""
        values, shadow = self._tracee.registers, self._shadow
        event, address, size = values[AX], values[CX], values[DX]
        if event == Event.RESULT:
            self._finished = True
            self._require_arrival(address, size)
        elif event == Event.CALL:
            self._decoder_leaks, self._called = bool(shadow.leaks), True
            shadow.leaks.clear()
            self._start_following()
        elif event not in list(Event):
            raise CannotFollowError("it executes a breakpoint of its own")
        elif self._settings.listing:
            pass
        elif event == Event.SCALAR:
            shadow.store(address, size, -1)
        elif event == Event.VALUE:
            pointers = self._pointers(address, size)
            self._has_pointers |= pointers != 0
            shadow.store(address, size, shadow.load(address, size) | ~pointers)
        elif self._has_pointers:  # Only the decoder knows where the secret goes.
            shadow.store(address, size, -1)
            self._start_following()
        return not self._finished

    def _start_following(self) -> None:
        self._tracee.isolate()
        self._following = True

    def _pointers(self, address: int, size: int) -> int:
        """Returns a mask of the bytes that are part of the address of some memory."""
        data, word = self._tracee.read(address, size), self._tracee.bits // 8
        return sum(
            ((1 << word) - 1) << offset
            for offset in range(-address % word, size - word + 1, word)
            if self._mapping_of(int.from_bytes(data[offset : offset + word], "little"))
        )

    def _require_arrival(self, address: int, size: int) -> None:
        if self._settings.listing:
            return
        if self._decoder_leaks:
            raise CannotFollowError(
                "its values lie behind pointers, and its decoder is not constant-time"
            )
        if not (self._shadow.load(address, size) or self._pointers(address, size)):
            raise CannotFollowError("the secret was not seen to reach the result")

    def _follow_to_event(self) -> None:
        tracee, values, leaks = self._tracee, self._tracee.registers, self._shadow.leaks
        listing, public, frames = self._settings.listing, self._public, self._public_frames
        while True:
            address = values[PC]
            stretch, closer = self._stretches.get(address) or self._learn(address)
            if address in public:
                frames.append((values[SP], public[address]))
            if listing:
                self._path.append(stretch)
            else:
                for step in stretch.steps:
                    step(values)
            if stretch.steps:
                tracee.run_to(stretch.end, keep_breakpoint=bool(closer and closer.emulated))
            if closer:
                closer.carry_out()
                while frames and frames[-1][0] < values[SP]:
                    self._make_result_public(frames.pop()[1])
            elif stretch.closer:  # It is an event's breakpoint.
                values[PC] = stretch.closer.raw.next_ip
                return
            self._work_left -= len(stretch.steps) + _STOP_COST
            if leaks and self._called:
                self._work_left = min(self._work_left, self._settings.limit_after_a_leak)
            if self._work_left < 0:
                raise CannotFollowError("one call is too long to follow in the time allowed")

    def _learn(self, address: int) -> tuple[Stretch, Closer | None]:
        stretch, closer = self._cutter.stretch_from(address), None
        if stretch.closer and stretch.closer.name != "int3":
            closer = closer_for(stretch.closer, self._tracee, self._shadow)
        self._stretches[address] = stretch, closer
        return stretch, closer

    def _make_result_public(self, function: str) -> None:
        if self._shadow.registers[AX]:
            self._shadow.registers[AX] = 0
            self._made_public[function] = None

    def _entries(self, names: Sequence[str]) -> dict[int, str]:
        files = {m.file for m in self._mappings if m.file and m.executable} if names else ()
        return {
            self._load_address(file) + function.address: function.name
            for file in files
            for function in symbols.functions(file)
            if function.name in names
        }

    def _mapping_of(self, address: int) -> Mapping | None:
        after = bisect_right(self._mappings, address, key=lambda mapping: mapping.start)
        return (
            self._mappings[after - 1] if after and address < self._mappings[after - 1].end else None
        )

    def _load_address(self, file: str) -> int:
        start = next(mapping.start for mapping in self._mappings if mapping.file == file)
        return 0 if self._tracee.read(start + 16, 2) == _FIXED_ADDRESS else start

    def _site(self, instruction: Instruction) -> Site:
        mapping = self._mapping_of(instruction.address)
        file = mapping.file if mapping else ""
        start = self._load_address(file) if file else 0
        return Site(file, instruction.address - start, instruction.text(start))

    def _with_listing(self, trace: Trace) -> Trace:
        counts: Counter[Instruction] = Counter()
        for stretch, runs in Counter(self._path).items():
            counts.update(dict.fromkeys(_all(stretch), runs))
        executed = (
            Executed(self._site(i), count, mix.classes_of(i)) for i, count in counts.items()
        )
        indices = {instruction: index for index, instruction in enumerate(counts)}
        path = self._path if counts.total() <= _LONGEST_PATH else []
        steps = (indices[instruction] for stretch in path for instruction in _all(stretch))
        return replace(trace, executed=tuple(executed), path=tuple(steps))


def _all(stretch: Stretch) -> list[Instruction]:
    return [*stretch.instructions, *filter(None, [stretch.closer])]

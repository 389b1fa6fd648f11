"""Runs the tracer. Its arguments are the settings, as JSON, and then the worker's command."""

import sys
from pathlib import Path

import msgspec

from fieldbench.machine.follower import Follower
from fieldbench.machine.shadow import Shadow
from fieldbench.machine.stretch import Cutter
from fieldbench.machine.trace import Settings
from fieldbench.machine.tracee import Tracee


def main() -> None:
    """Writes a trace before each `follow` request is answered, and ends when the worker does."""
    settings = msgspec.json.decode(sys.argv[1], type=Settings)
    tracee, shadow = Tracee(sys.argv[2:]), Shadow()
    cutter = Cutter(tracee, shadow)
    while True:
        tracee.run_freely()
        trace = Follower(tracee, shadow, cutter, settings).follow()
        Path(settings.report).write_bytes(msgspec.msgpack.encode(trace))

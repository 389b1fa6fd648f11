"""`bench doctor` says whether the cycle counter may be read, and what to do if not."""

import pytest

from fieldbench.toolchain import host


@pytest.mark.parametrize(
    ("event", "level", "expected"),
    [
        ("cpu/events/cpu-cycles", "2", "allowed by perf_event_paranoid = 2"),
        ("armv8_pmuv3_0/events/cpu_cycles", "-1", "allowed by perf_event_paranoid = -1"),
        ("cpu_core/events/cpu-cycles", "3", "sudo sysctl kernel.perf_event_paranoid=2"),
        ("msr/events/tsc", "4", "none is visible"),
        ("cpu/events/cpu-cycles", None, "none is visible"),
    ],
)
def test_the_cycle_counter_is_explained(tmp_path, monkeypatch, event, level, expected):
    (tmp_path / event).parent.mkdir(parents=True)
    (tmp_path / event).touch()
    if level:
        (tmp_path / "level").write_text(f"{level}\n")
    monkeypatch.setattr(host, "_EVENT_SOURCES", tmp_path)
    monkeypatch.setattr(host, "_PARANOIA", tmp_path / "level")
    assert expected in host.diagnosis(0)["cycle counter"]

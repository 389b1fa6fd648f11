"""Describes what a run is asked to do, whether from the command or from Python."""

import math
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from fieldbench.errors import InputError

DEFAULT_SEED = 1
DEFAULT_TIMEOUT = 10.0
MAX_SECONDS = 1_000_000
MAX_EFFORT = 10

_COMMA_SEPARATED = ("field", "curve", "op", "impl", "platform", "mode", "suite")


@dataclass(frozen=True, kw_only=True)
class Options:
    """Each attribute is the command's option of that name; docs/command.md gives the meanings."""

    field: tuple[str, ...] = ()
    curve: tuple[str, ...] = ()
    op: tuple[str, ...] = ()
    impl: tuple[str, ...] = ()
    platform: tuple[str, ...] = ()
    mode: tuple[str, ...] = ()
    suite: tuple[str, ...] = ()
    with_: tuple[str, ...] = ()
    vectors: tuple[Path, ...] = ()
    metric: str = "time"
    timer: str = "worker"
    cflags: str = ""
    config: Path | None = None
    cpu: int | None = None
    label: str = ""
    seed: int = DEFAULT_SEED
    budget: float | None = None
    timeout: float = DEFAULT_TIMEOUT
    effort: float = 1.0
    constant_time: bool = False

    def __post_init__(self) -> None:
        limits = {"budget": MAX_SECONDS, "timeout": MAX_SECONDS, "effort": MAX_EFFORT}
        for name, most in limits.items():
            value = getattr(self, name)
            if value is not None and (math.isnan(value) or not 0 < value <= most):
                raise InputError(f"--{name} must be above 0 and at most {most:,}, not {value}.")
        if not 0 <= self.seed < 2**63:
            raise InputError(f"--seed must be from 0 to 2^63-1, not {self.seed}.")

    @classmethod
    def of(cls, **given: Any) -> Self:
        """Returns options from keywords. A list may be one value, several, or names with commas."""
        for key in _COMMA_SEPARATED:
            texts = _listed(given.get(key))
            parts = [part.strip() for text in texts for part in text.split(",")]
            given[key] = tuple(filter(None, parts))
            if texts and not given[key]:
                raise InputError(f"--{key} is empty. Give it a name, or leave it out.")
        given["with_"] = _listed(given.get("with_"))
        given["vectors"] = tuple(map(Path, _listed(given.get("vectors"))))
        given["config"] = Path(given["config"]) if given.get("config") else None
        given["label"] = unicodedata.normalize("NFC", given.get("label") or "")
        return cls(**given)


def _listed(value: object) -> tuple[str, ...]:
    if value is None:
        return ()
    if isinstance(value, Iterable) and not isinstance(value, str):
        return tuple(map(str, value))
    return (str(value),)

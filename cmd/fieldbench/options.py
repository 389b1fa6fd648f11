"""Describes what a run is asked to do, whether from the command or from Python."""

import math
import numbers
import os
import re
import shlex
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
_SINGLE_VALUES: dict[str, tuple[Any, str]] = {
    **dict.fromkeys(("metric", "timer", "label"), (str, "text")),
    **dict.fromkeys(("cpu", "seed"), (numbers.Integral, "a whole number")),
    **dict.fromkeys(("budget", "timeout", "effort"), (numbers.Real, "a number")),
    "config": (str | os.PathLike, "a path"),
}
# A modulus may hold commas that part nothing: in a comment, and in LaTeX's thin space.
_MODULUS = re.compile(r"(?:/\*.*?\*/|(?:#|(?://|%)\s*[^\W\d]).*|\\,|[^,])+", re.DOTALL)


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
    cc: tuple[str, ...] = ()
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
    prove: bool = False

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
        given = {key: _typed(key, value) for key, value in given.items() if value is not None}
        for key in _COMMA_SEPARATED:
            texts = _listed(given.get(key))
            parts = [part.strip() for text in texts for part in split_names(key, text)]
            given[key] = tuple(filter(None, parts))
            if texts and not given[key]:
                raise InputError(f"--{key} is empty. Give it a name, or leave it out.")
        given["with_"], given["cc"] = _listed(given.get("with_")), _listed(given.get("cc"))
        if not isinstance(given.get("cflags", ""), str):
            given["cflags"] = shlex.join(_listed(given["cflags"]))
        given["vectors"] = tuple(map(Path, _listed(given.get("vectors"))))
        given["config"] = Path(given["config"]) if given.get("config") else None
        given["label"] = unicodedata.normalize("NFC", given.get("label") or "")
        return cls(**given)


def _typed(key: str, value: Any) -> Any:
    """Returns the value, as one of Python's own numbers if it is a number of NumPy's."""
    kind, words = _SINGLE_VALUES.get(key, (object, ""))
    if not isinstance(value, kind):
        raise InputError(f"{key} must be {words}, not {value!r:.60}.")
    return (
        int(value) if kind is numbers.Integral else float(value) if kind is numbers.Real else value
    )


def split_names(key: str, text: str) -> list[str]:
    """Returns the values of an option that takes a list with commas."""
    if key == "curve" and "," in text and Path(text[:255]).is_file():
        return [text]
    if key != "field":
        return text.split(",")
    if re.fullmatch(r"[1-9][0-9]{0,2}(,[0-9]{3})+", text.strip()):
        from fieldbench.oracle.primes import is_prime

        if not all(int(part) > 2 and is_prime(int(part)) for part in text.split(",")):
            raise InputError(
                f"--field {text:.48}: commas part one field from the next, and these are not all "
                "odd primes. Write a number without thousands separators."
            )
    return _MODULUS.findall(text)


def _listed(value: object) -> tuple[str, ...]:
    if value is None:
        return ()
    if isinstance(value, Iterable) and not isinstance(value, str):
        return tuple(map(str, value))
    return (str(value),)

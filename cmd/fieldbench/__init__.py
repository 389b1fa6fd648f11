"""Checked, fair benchmarks of finite-field and curve arithmetic."""

from fieldbench.api import check, load, run, save
from fieldbench.errors import InputError

__all__ = ["InputError", "check", "load", "run", "save"]

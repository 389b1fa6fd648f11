"""Defines the result format. pandas is imported on first use, so `Row` comes cheaply."""

from fieldbench.store.frame import to_frame, to_rows
from fieldbench.store.read import load
from fieldbench.store.row import Row

__all__ = ["Row", "load", "to_frame", "to_rows"]

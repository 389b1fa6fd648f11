"""Holds the point formulas, with one class for each coordinate system."""

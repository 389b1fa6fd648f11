"""Runs from end to end: plan, prepare, check and measure."""

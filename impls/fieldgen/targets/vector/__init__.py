"""Prints vector programs, and estimates their cost."""

"""Tracks regressions by judging two trees or two saved runs, cell by cell."""

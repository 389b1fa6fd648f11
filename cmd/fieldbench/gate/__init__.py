"""Regression tracking: two trees or two saved runs, judged cell by cell."""

"""Turns a formula into a program, and that program into word operations."""

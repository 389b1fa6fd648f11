"""Compiles a whole formula over a prime field into one program of word operations.

Values then pass from step to step in registers, and each is reduced only as far as its uses need.
"""

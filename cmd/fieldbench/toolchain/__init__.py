"""Compilers, library discovery and the build cache: from an implementation's name to a program."""

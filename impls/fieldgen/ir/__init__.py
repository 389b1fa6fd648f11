"""Defines the programs, functions and modules that families return and targets print."""

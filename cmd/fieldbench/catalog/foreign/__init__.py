"""Reads the files that other tools write: curve parameters, and known answers."""

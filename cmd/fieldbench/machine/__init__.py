"""Decodes and follows the x86 instructions that a worker executes.

The tracer is a process of its own, which starts the worker and passes the protocol through. The
harness itself imports only `trace`, `symbols` and `pipeline`, which need no decoder.
"""

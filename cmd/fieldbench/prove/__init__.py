"""Proves a worker's add, sub, mul and sqr from its x86-64 machine code; see docs/proofs.md.

`x86` turns one call into a `graph` of operations on bits. `prime` and `binary` prove the graph, and
`prover` ties them to a running worker. Only `verdict` and `store` are quick to import.
"""

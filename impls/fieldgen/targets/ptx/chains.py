"""Orders a word program for a machine with a single carry flag.

Additions that hand a carry to each other form a chain, and so do subtractions. A chain runs best
without a break, since a break moves the carry to a register and back. Other operations leave the
flag alone, and may stand anywhere.
"""

from fieldgen.ir.word.program import Op, Value

Chain = list[Op]


def _chains(ops: list[Op]) -> list[Chain]:
    """Returns every addition and subtraction, in chains, by the order of their first links."""
    chains: list[Chain] = []
    ending_in: dict[Value, Chain] = {}
    for op in ops:
        if op.kind in ("add", "sub"):
            chain = ending_in.get(op.args[2])
            if chain and chain[-1].kind == op.kind:
                del ending_in[op.args[2]]
            else:
                chains.append(chain := [])
            chain.append(op)
            ending_in[op.results[1]] = chain
    return chains


def unbroken_runs(ops: list[Op]) -> list[Chain]:
    """Returns the chains in an order in which they can run, cut only where two need each other."""
    bits = {op: 1 << i for i, op in enumerate(ops) if op.kind in ("add", "sub")}
    needs: dict[Op, int] = {}  # A set of bits: the links that an operation waits for.
    behind: dict[Value, int] = {}
    for op in ops:
        needs[op] = 0
        for arg in op.args:
            needs[op] |= behind.get(arg, 0)
        behind.update(dict.fromkeys(op.results, needs[op] | bits.get(op, 0)))

    def ready_links(chain: Chain, done: int) -> int:
        for count, link in enumerate(chain):
            if needs[link] & ~done:
                return count
            done |= bits[link]
        return len(chain)

    waiting, done = _chains(ops), 0
    runs: list[Chain] = []
    while waiting:
        whole = (chain for chain in waiting if ready_links(chain, done) == len(chain))
        chain = next(whole, None) or next(chain for chain in waiting if ready_links(chain, done))
        count = ready_links(chain, done)
        runs.append(chain[:count])
        done |= sum(bits[link] for link in chain[:count])
        del chain[:count]
        waiting = [chain for chain in waiting if chain]
    return runs

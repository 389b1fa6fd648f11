"""Draws stored operands. They guide a proof, test the model, and may refute the code."""

from random import Random

from fieldbench.prove.graph import Graph, ones_of
from fieldbench.prove.representation import Representation

Pair = tuple[int, int]  # two stored values

_MOST_CONSTANTS = 200


def _within(form: Representation, limbs: list[int]) -> list[int]:
    """Returns the limbs, with as little taken from the top as brings them within bounds."""
    limbs = list(map(min, limbs, form.limb_limits))
    for i in reversed(range(len(limbs))):
        if (excess := form.number(limbs) - form.limit) > 0:
            limbs[i] = max(0, limbs[i] + (-excess >> form.positions[i]))
    return limbs


def _limbs(form: Representation, rng: Random) -> list[int]:
    kind = rng.randrange(8)
    if kind == 0:
        near = rng.choice((form.limit, form.modulus - 1, form.modulus // 2 + 1, 2))
        return _within(form, form.split(max(0, near - rng.randrange(3))))
    limbs = []
    for most in form.limb_limits:
        hard = (0, 1, most, most, max(0, most - 1), most >> 1, most >> rng.randrange(form.width))
        limbs.append(rng.choice(hard) if rng.random() < kind / 5 - 0.4 else rng.randint(0, most))
    return _within(form, limbs)


def pairs(form: Representation, rng: Random, count: int) -> list[Pair]:
    def drawn() -> int:
        return form.stored([_limbs(form, rng) for _ in range(form.lanes)])

    most = form.stored([_within(form, list(form.limb_limits))] * form.lanes)
    chosen = [(most, most), (0, 0), (0, most), (most, 0)]
    return [(drawn(), drawn()) for _ in range(count - len(chosen))] + chosen


def aimed_pairs(form: Representation, graph: Graph, rng: Random) -> list[Pair]:
    """Returns operands with the code's own constants for limbs, which it may single out."""
    constants = [abs(node.constant) for node in graph.nodes if node.kind == "sum"]
    constants += [ones_of(word) for node in graph.nodes for word in node.words]
    constants += [
        ones_of(tuple(b & 1 for b in word)) for node in graph.nodes for word in node.words
    ]
    found = []
    for constant in list(dict.fromkeys(constants))[:_MOST_CONSTANTS]:
        for word in (constant, -constant % (1 << form.width)):
            for i in (i for i, most in enumerate(form.limb_limits) if word <= most):
                limbs, other = _limbs(form, rng), _limbs(form, rng)
                limbs[i] = word
                a, b = (form.stored([own] * form.lanes) for own in (_within(form, limbs), other))
                found += [(a, b), (b, a)]
    return found

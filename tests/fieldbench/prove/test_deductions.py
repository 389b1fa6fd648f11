"""Holds the prover's deductions against exhaustive evaluation, on words of a few bits."""

from itertools import product
from random import Random

import pytest

from fieldbench.prove import binary, integers, prime, rare
from fieldbench.prove.graph import Graph, constant, extended, inverted, node_of
from fieldbench.prove.representation import Representation
from fieldbench.prove.simplex import at_most
from fieldbench.prove.system import ONE, InfeasibleError, System
from fieldbench.prove.verdict import Deadline, OpenError

W = 3  # bits in a word


def montgomery(graph, a, b, p, spoil, compares, sums_mask):
    """Returns two words of ab / 2^(2W) mod p. `spoil` may replace any word on the way."""

    def added(*terms):
        if compares and all(sign > 0 for _, sign in terms):
            return compared(*(extended(word, W) for word, _ in terms))
        total = spoil(graph.sum([(extended(word, W), sign) for word, sign in terms], W + 1))
        return total[:W], total[W:]

    def compared(total, *words):
        """Finds each carry as C does, by comparing the sum with a term."""
        carries = []
        for word in words:
            before, total = total, spoil(graph.sum([(total, 1), (word, 1)], W))
            carries.append((graph.sum([(total, 1), (before, -1)], W + 1)[W:], 1))
        return total, spoil(graph.sum(carries, W))

    def plus_row(t, x, y):
        high, carry, other, words = (0,), (0,), (0,), []
        for i in range(2):
            both = spoil(graph.product(x[i], y, 2 * W))
            low, other = added((both[:W], 1), (high, 1), (other, 1))
            word, carry = added((t[i], 1), (low, 1), (carry, 1))
            high, words = both[W:], [*words, word]
        word, carry = added((t[2], 1), (added((high, 1), (other, 1))[0], 1), (carry, 1))
        return [*words, word, added((t[3], 1), (carry, 1))[0]]

    modulus, t = [constant(p, W), constant(p >> W, W)], [(0,)] * 4
    for word in b:
        t = plus_row(t, a, word)
        m = spoil(graph.product(t[0], constant(-pow(p, -1, 1 << W), W), W))
        t = [*plus_row(t, modulus, m)[1:], (0,)]
    less, borrow = [], (0,)
    for x, y in zip(t, [*modulus, (0,)], strict=False):
        signs = borrow[:1] * W
        word, borrow = added((x, 1), (y, -1), (borrow, -1))
        less.append(word)
    if sums_mask:  # clang 19 adds the borrow's sign to the top word, and the carry to the sign.
        keep = spoil(graph.sum([(signs, 1), (added((t[2], 1), (signs, 1))[1], 1)], W))
        parts = [
            [spoil(graph.bitwise("and", *pair)) for pair in ((x, keep), (y, inverted(keep)))]
            for x, y in zip(t[:2], less, strict=False)
        ]
        return [graph.or_(*both) for both in parts]
    return [spoil(graph.select(borrow[0], t[i], less[i])) for i in range(2)]


def spoiler(graph, rng, place):
    seen = []

    def spoil(word):
        seen.append(word)
        if len(seen) != place:
            return word
        at, rare = rng.randrange(len(word)), graph.is_zero(rng.choice(seen) + rng.choice(seen))
        other = (rng.choice([rare, rng.choice(rng.choice(seen))]),)
        bit = word[at : at + 1]
        changes = [(0,), (0,), inverted(bit), other, graph.or_(bit, other)]
        changes += [graph.bitwise(kind, bit, other) for kind in ("xor", "and")]
        return word[:at] + rng.choice(changes) + word[at + 1 :]

    return spoil


@pytest.mark.parametrize("sums_mask", [False, True])
@pytest.mark.parametrize("count", [40, pytest.param(300, marks=pytest.mark.sweep)])
def test_whatever_is_proved_holds_for_all_operands(count, sums_mask, monkeypatch):
    """The prover sees one sample only, so no test of its own can stand in for a deduction."""
    monkeypatch.setattr(integers, "_SHORTEST_MASK", W if sums_mask else W + 1)
    outcomes = set()
    for seed in range(count):
        rng, graph = Random(seed), Graph()
        p = rng.choice((37, 43, 53, 59, 61))
        form = Representation(p, False, W, (0, W), 1, 1, 1, 4**W % p, p - 1, (2**W - 1,) * 2)
        a, b = ([graph.input(f"{name}{i}", W) for i in range(2)] for name in "ab")
        compares = seed % 4 == 2 and not sums_mask
        place = 0 if seed < 3 else rng.randrange(1, 80 if compares else 46 if sums_mask else 42)
        result = montgomery(graph, a, b, p, spoiler(graph, rng, place), compares, sums_mask)
        pairs = list(product(range(p), repeat=2))
        columns = zip(*((*form.split(x), *form.split(y)) for x, y in pairs), strict=True)
        inputs = {node_of(w[0]): list(column) for w, column in zip(a + b, columns, strict=True)}
        one = rng.randrange(len(pairs))
        try:
            sample = {node: [column[one]] for node, column in inputs.items()}
            prime.prove(graph, "mul", form, [a, b], result, sample, Deadline(60))
        except OpenError as error:
            assert place and "bug" not in str(error), seed
            outcomes.add("open")
            continue
        [got] = graph.evaluate([result[0] + result[1]], inputs, len(pairs))
        assert got == [x * y * pow(4**W, -1, p) % p for x, y in pairs], seed
        outcomes.add("proved" if place else "intact")
    assert outcomes == {"intact", "proved", "open"}


@pytest.mark.parametrize("seed", range(20))
def test_the_simplex_method_claims_no_false_bound(seed):
    rng, system = Random(seed), System(1, Deadline(60))
    free = [system.free(0, 4, [0]) for _ in range(4)]
    forms = [{v: rng.choice((-3, -1, 1, 2, 5)) for v in free} for _ in range(4)]
    points = [dict(zip(free, point, strict=True)) for point in product(range(5), repeat=4)]
    for form in forms[1:]:
        most = rng.randrange(6)
        system.narrow(system.define(form), -99, most)
        points = [x for x in points if sum(c * x[v] for v, c in form.items()) <= most]
    most = max(sum(c * x[v] for v, c in forms[0].items()) for x in points)
    assert not at_most(system, forms[0], most - 1, 50)
    assert at_most(system, forms[0], most + 12, 50)


def test_premises_that_contradict_each_other_are_noticed():
    system = System(1, Deadline(60))
    x, y = (system.free(0, 9, [0]) for _ in range(2))
    system.narrow(system.define({x: 1, y: 1}), 0, 3)
    system.narrow(system.define({x: 1, y: -1, ONE: -5}), 0, 9)
    with pytest.raises(InfeasibleError):
        at_most(system, {}, -1, 50)


def test_a_cubic_term_is_open_and_a_quadratic_one_is_tried():
    graph = Graph()
    a, b = graph.input("a", 4), graph.input("b", 4)
    right, pair = graph.clmul(a, b)[:1], graph.bitwise("and", a[:1], a[3:])
    degree = binary.degree_of(graph, "mul", [a, b], graph.bitwise("xor", right, pair))
    assert (0b1001, [0]) in binary.deciding_operands(degree, range(4))
    cubic = graph.bitwise("xor", right, graph.bitwise("and", pair, b[:1]))
    with pytest.raises(OpenError, match="quadratic"):
        binary.degree_of(graph, "mul", [a, b], cubic)


def test_every_solution_of_a_modular_range_is_listed():
    rng = Random(0)
    for _ in range(2000):
        modulus = 1 << rng.randrange(11)
        a, b = (rng.randrange(-3000, 3000) for _ in range(2))
        most, count = rng.randrange(8), rng.randrange(1, 300)
        right = [x for x in range(count) if (a * x + b) % modulus <= most]
        assert list(rare.solutions(a, b, modulus, most, count)) == right


@pytest.mark.parametrize("k", range(1, 9))
def test_squares_modulo_a_power_of_two_are_known(k):
    assert {x for x in range(2**k) if rare.is_square(x, k)} == {x * x % 2**k for x in range(2**k)}


@pytest.mark.parametrize("is_square", [False, True])
def test_a_rare_carry_is_ruled_out_only_if_no_operands_cause_it(is_square):
    """It comes if the second byte of a multiple of w is all ones, where w is ab mod 256."""
    outcomes = set()
    for factor in Random(0).sample(range(1 << 16), 150):
        system = System(1, Deadline(60))
        a, b = (system.free(0, 255, [0]) for _ in range(2))
        w, _ = system.cut(system.product(a, a if is_square else b), 8)
        byte, _ = system.cut(system.cut(system.define({w: factor}), 8)[1], 8)
        _, carry = system.cut(system.define({byte: 1, ONE: 1}), 8)
        words = [x * x % 256 if is_square else x for x in range(256)]
        is_never = all(x * factor >> 8 & 255 < 255 for x in words)
        is_settled = rare.settle_rare(system, carry)
        assert is_never or not is_settled, factor
        outcomes.add((is_settled, any(x * factor >> 8 & 255 == 255 for x in range(256))))
    assert {(True, False), (False, True)} <= outcomes
    assert ((True, True) in outcomes) == is_square

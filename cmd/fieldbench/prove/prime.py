"""Proves that one lane of a graph computes an operation of GF(p), and keeps to its bounds."""

from collections.abc import Mapping, Sequence

from fieldbench.prove.graph import Graph, Word, node_of
from fieldbench.prove.integers import PIVOTS, Reading, UndecidedError
from fieldbench.prove.rare import settle_rare
from fieldbench.prove.representation import Representation
from fieldbench.prove.simplex import at_most
from fieldbench.prove.system import ONE, Form, InfeasibleError, System, combined, plus
from fieldbench.prove.verdict import HERE, Deadline, OpenError

_MOST_SPLITS = 12  # on the way to one case
_MOST_LEMMAS = 40  # that are tried on what is left of one congruence
_MOST_SCALES = 4  # multiples of what is left that are tried


class _UnmetError(OpenError):
    """An obligation failed, and may yet hold in each case of one of these variables."""

    def __init__(self, obligation: str, address: int, candidates: list[int]) -> None:
        super().__init__(obligation, address)
        self.candidates = candidates


def prove(
    graph: Graph,
    op: str,
    form: Representation,
    operands: Sequence[Sequence[Word]],
    result: Sequence[Word],
    samples: Mapping[int, list[int]],
    deadline: Deadline,
) -> None:
    """Raises OpenError unless it is proved. `samples` has values for every input node."""
    count, cone = len(next(iter(samples.values()))), graph.cone(result)
    system = System(count, deadline)
    reading, variables = Reading(graph, cone, system), {}
    for number, values in samples.items():
        if number in cone or any(node_of(limb[0]) == number for own in operands for limb in own):
            variables[number] = system.free(0, (1 << graph.nodes[number].constant) - 1, values)
            reading.bind(number, variables[number])
    numbers = []
    for limbs in operands:
        own = {}
        for limb, at, most in zip(limbs, form.positions, form.limb_limits, strict=True):
            if most:
                system.narrow(v := variables[node_of(limb[0])], 0, most)
                own[v] = 1 << at
        system.narrow(number := system.define(own), 0, form.limit)
        system.facts.add(number)
        numbers.append((number, own))
    expected = _expected(system, op, numbers, form)
    outputs = graph.evaluate(result, samples, count)
    _Goal(form, result, system.integral(expected), outputs).prove(reading)


def _expected(
    system: System, op: str, numbers: list[tuple[int, Form]], form: Representation
) -> Form:
    """Returns a form that the result must be congruent to, and states the products' bounds."""
    (a, a_limbs), (b, b_limbs) = numbers[0], numbers[-1]
    if op in ("add", "sub"):
        return {a: 1, b: 1 if op == "add" else -1}
    rows = dict.fromkeys([*((a, limb) for limb in b_limbs), *((b, limb) for limb in a_limbs)])
    for x, limb in rows:
        system.facts.add(system.product(x, limb))
    system.facts.add(product := system.product(a, b))
    return {product: pow(form.factor, -1, form.modulus)}


class _Goal:
    def __init__(
        self, form: Representation, result: Sequence[Word], expected: Form, outputs: list[list[int]]
    ) -> None:
        self._form, self._result, self._expected, self._outputs = form, result, expected, outputs

    def prove(self, reading: Reading) -> None:
        """Proves one case, and splits it further where that is needed."""
        system, unmet = reading.system, None
        try:
            self._prove_directly(reading)
            return
        except InfeasibleError:
            _require(not system.alive)
            return
        except UndecidedError as error:
            variable = error.variable
        except _UnmetError as error:
            if not error.candidates:
                raise
            variable, unmet = error.candidates[0], error
        if reading.splits >= _MOST_SPLITS:
            raise unmet or OpenError(
                f"the choice at {HERE} makes too many cases", system.addresses[variable]
            )
        try:
            for value in range(system.low[variable], system.high[variable] + 1):
                self.prove(reading.supposing(variable, value))
        except _UnmetError as error:
            raise unmet or error from None

    def _prove_directly(self, reading: Reading) -> None:
        system, form = reading.system, self._form
        if not system.alive:  # The search for any bound that fails ends in a contradiction, if one.
            at_most(system, {}, -1, PIVOTS)
        reading.read_all()
        limbs = [reading.form(word) for word in self._result]
        for limb, outputs in zip(limbs, self._outputs, strict=True):
            values = system.values(limb)
            _require(all(values[i] == outputs[i] for i in system.alive))
        value = combined(*((limb, 1 << at) for limb, at in zip(limbs, form.positions, strict=True)))
        self._prove_congruence(reading, combined((system.integral(value), 1), (self._expected, -1)))
        goals = [(value, form.limit, f"the result is {form.value_range}", self._result[-1])]
        for i, (limb, most) in enumerate(zip(limbs, form.limb_limits, strict=True)):
            goals.append(
                (limb, most, f"limb {i} of the result is at most {most:#x}", self._result[i])
            )
        for goal, most, claim, word in goals:
            if system.interval(goal)[1] > most and not at_most(system, goal, most, 2 * PIVOTS):
                address = reading.graph.addresses[node_of(max(word))]
                candidates = system.undecided(system.suspects)
                raise _UnmetError(f"cannot show that after {HERE} {claim}", address, candidates)
        _require(system.agrees_with_samples())

    def _prove_congruence(self, reading: Reading, difference: Form) -> None:
        system, p = reading.system, self._form.modulus
        for _ in range(_MOST_LEMMAS):
            if not (left := _reduced(system, difference, p)):
                return
            latest = sorted(left.keys() - {ONE}, reverse=True)[:_MOST_LEMMAS]
            if any(reading.settle(v, 0) for v in latest):
                continue
            multiple = _vanishing_multiple(reading, left, p)
            if multiple is not None and reading.settle(multiple, 0):
                continue
            suspects = system.undecided(left if multiple is None else [multiple])
            if len(suspects) != 1 or not settle_rare(system, suspects[0]):
                break
        small = system.undecided(left)
        steady = [v for v in small if len(system.seen(system.samples[v])) <= 1]
        if steady:
            value = system.seen(system.samples[steady[0]]) or {0}
            claim = f"the carry dropped at {HERE} is {'zero' if value == {0} else 'constant'}"
        else:
            claim = f"the value made at {HERE} leaves the result congruent"
        address = system.addresses[(steady or small or [max(left)])[0]]
        unsettled = system.undecided(system.suspects) if len(small) == 1 else []
        varying = [v for v in (*small, *unsettled) if v not in steady]
        raise _UnmetError(f"cannot show that {claim}", address, varying[:1] or small)


def _vanishing_multiple(reading: Reading, left: Form, p: int) -> int | None:
    """Returns a variable for a multiple of the form modulo p that is 0 on the samples, if any.

    There is one where a difference is known to be small, and only its low words are computed, and
    where a dropped carry is the difference of two larger variables.
    """
    system = reading.system
    for v in (*system.undecided(left), *sorted(left.keys() - {ONE}, reverse=True)[:_MOST_SCALES]):
        inverse = pow(left[v], -1, p)
        form = {u: (c * inverse + p // 2) % p - p // 2 for u, c in left.items()}
        if len(form) > 1 and system.seen(system.values(form)) <= {0}:
            return system.define(form)
    return None


def _reduced(system: System, form: Form, p: int) -> Form:
    """Returns what is left of an integral form modulo p, after all known equations are used."""
    fixed = [v for v in range(1, len(system.low)) if system.is_constant(v)]
    pivots: dict[int, Form] = {}

    def reduce(row: Form) -> Form:
        for v, pivot in pivots.items():
            if factor := row.get(v, 0) % p:
                row = combined((row, 1), (pivot, -factor))
        return {v: c % p for v, c in row.items() if c % p}

    for equation in (
        *(plus(system.integrals[v], -system.low[v]) for v in fixed),
        *system.equations,
    ):
        if (row := reduce(equation)) and (last := max(row)) != ONE:
            inverse = pow(row[last], -1, p)
            pivots[last] = {v: c * inverse % p for v, c in row.items()}
    return reduce(form)


def _require(consistent: bool) -> None:
    if not consistent:
        raise OpenError(
            "the prover's own deductions fail on a sample, which is a bug in fieldbench"
        )

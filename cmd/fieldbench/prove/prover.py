"""Proves the operations of one running worker."""

from functools import cache, cached_property
from itertools import islice
from random import Random

from fieldbench.oracle.binary_field import BinaryField
from fieldbench.prove import binary, prime, samples
from fieldbench.prove.graph import Graph, Word, node_of
from fieldbench.prove.image import Image, Places
from fieldbench.prove.premises import require_premises
from fieldbench.prove.refutation import WrongSampleError, refutation, suspects
from fieldbench.prove.representation import Representation, candidates
from fieldbench.prove.samples import Pair
from fieldbench.prove.verdict import SCOPE, Deadline, OpenError, ProofVerdict
from fieldbench.prove.x86.call import follow, preserving_registers
from fieldbench.prove.x86.state import Memory, State
from fieldbench.worker.built import BuiltWorker
from fieldbench.worker.client import Worker

_SAMPLES = 48  # that the model is run on
_TRIALS = 200  # that choose the bounds
_BATCH = 2_000  # cases in one request


class Prover:
    def __init__(self, built: BuiltWorker, worker: Worker) -> None:
        self._built, self._field = built, built.subject.field.oracle
        self._offered = [op for op in built.ops if op not in built.labels.unsupported]
        self._ops = [op for op in SCOPE if op in self._offered]
        self._image = Image(worker, self._ops[0], self._field.size)

    @cached_property
    def _form(self) -> Representation:
        """The tightest bounds that all four operations appear to keep, or else the tightest."""
        field, image, rng = self._field, self._image, Random(0)
        forms = candidates(field, self._built.subject.field.modulus, image, self._built.labels, rng)

        def is_kept(form: Representation) -> bool:
            pairs = samples.pairs(form, rng, _TRIALS // form.lanes + 8)
            return all(all(map(form.holds, image.computed(op, pairs))) for op in self._ops)

        form = next(filter(is_kept, forms), forms[0]) if forms[1:] else forms[0]
        stored = [a for a, _ in samples.pairs(form, rng, _TRIALS)]
        elements = list(map(form.elements, stored))
        again = image.decoded(elements)
        if list(map(form.elements, again)) != elements or not all(map(form.holds, again)):
            raise OpenError(f"decode does not always give {form}")
        if image.encoded(stored) != elements:
            raise OpenError(f"encode is not right for all {form}")
        return form

    def verdict(self, op: str, deadline: Deadline) -> ProofVerdict:
        """Raises OutOfTimeError, and WorkerError if the worker is lost."""
        graph, form = Graph(), None
        try:
            form = self._form
            self._prove(graph, op, deadline)
            require_premises(self._image, form, self._offered, self._right)
        except OpenError as error:
            site = self._image.site(error.address) if error.address else None
            refuted = None
            if form:
                batches = suspects(form, graph, error)
                refuted = refutation(self._image, self._field, form, op, batches)
            return refuted or ProofVerdict("open", str(error), site)
        count = len(self._image.variables)
        proviso = f", while {count} bytes of writable memory keep their content" * (count > 0)
        return ProofVerdict("proved", f"for all {form}{proviso}")

    def _right(self, op: str, pair: Pair) -> list[int]:
        return list(map(self._field.step(op), *map(self._form.elements, pair)))

    def _prove(self, graph: Graph, op: str, deadline: Deadline) -> None:
        form, image, rng = self._form, self._image, Random(1)
        pairs = samples.pairs(form, rng, _SAMPLES)
        results = image.computed(op, pairs)
        image.forget()
        for pair, got in zip(pairs, results, strict=True):
            if form.elements(got) != self._right(op, pair) or not form.holds(got):
                raise WrongSampleError(pair)
        operands = [self._operand(graph, name) for name in ("a" if op == "sqr" else "ab")]
        result = self._result(graph, op, operands, deadline)

        inputs = {
            number: [rng.getrandbits(node.constant) for _ in pairs]
            for number, node in enumerate(graph.nodes)
            if node.kind == "input"
        }
        for side, word in enumerate(operands):
            for at in range(0, len(word), form.width):
                if word[at]:
                    mask = (1 << form.width) - 1
                    inputs[node_of(word[at])] = [pair[side] >> at & mask for pair in pairs]
        if graph.evaluate([result], inputs, len(pairs)) != [results]:
            raise OpenError("the model and the worker disagree: it may read what it has not set")

        degrees = []
        for lane in range(form.lanes):
            starts = [form.offset(lane, i) for i in range(len(form.positions))]
            *own, limbs = ([w[at : at + form.width] for at in starts] for w in (*operands, result))
            if form.is_binary:
                whole = [sum(words, ()) for words in own]
                degrees.append(binary.degree_of(graph, op, whole, sum(limbs, ())))
            else:
                prime.prove(graph, op, form, own, limbs, inputs, deadline)
        if form.is_binary:
            self._prove_binary(op, binary.highest(degrees), deadline)

    def _operand(self, graph: Graph, name: str, bounded: bool = True) -> Word:
        """Returns a symbolic value. Limbs that are always zero, as padding is, are so here."""
        form, word = self._form, [0] * (8 * self._image.size)
        for lane in range(form.lanes):
            for i, most in enumerate(form.limb_limits):
                if most:
                    at, bits = form.offset(lane, i), most.bit_length() if bounded else form.width
                    word[at : at + bits] = graph.input(f"{name} {lane} {i}", bits)
        return tuple(word)

    def _result(self, graph: Graph, op: str, operands: list[Word], deadline: Deadline) -> Word:
        """Returns what the call leaves in its result, which must not change if values coincide."""
        places = self._image.places(op)
        result = self._called(graph, places, operands, deadline)
        shared = [(places._replace(result=places.a), operands)] * self._built.labels.aliasing
        if op != "sqr" and shared:
            shared.append((places._replace(result=places.b), operands))
        if any(self._called(graph, *call, deadline) != result for call in shared):
            raise OpenError("it computes something else when its result is an operand")
        if op != "sqr":
            twice = [operands[0]] * 2
            same = [places._replace(b=places.a), *(p._replace(b=p.a) for p, _ in shared[:1])]
            apart = self._called(graph, places, twice, deadline)
            if any(self._called(graph, own, twice, deadline) != apart for own in same):
                raise OpenError("it computes something else when both operands are one value")
        return result

    def _called(
        self, graph: Graph, places: Places, operands: list[Word], deadline: Deadline
    ) -> Word:
        memory, size = Memory(graph, self._image.byte), places.size
        memory.writable.append(range(places.result, places.result + size))
        values = self._image.places_of_values
        memory.forbidden.append(range(values.start - size, values.stop + size))
        memory.put(places.result, self._operand(graph, "the old result", bounded=False))
        addresses = (places.a, places.b)[: len(operands)]
        for address, word in zip(addresses, operands, strict=True):
            memory.put(address, word)
        state, arguments = State(graph, memory), (places.result, *addresses)
        with preserving_registers(state):
            follow(state, self._image.instruction, places.entry, arguments, deadline)
        return memory.read(places.result, size)

    def _prove_binary(self, op: str, degree: binary.Degree, deadline: Deadline) -> None:
        """Tries all lanes at once, since each has been shown to depend on its own operands only."""
        form, field = self._form, self._field
        assert isinstance(field, BinaryField)
        powers = [field.reduce(1 << i) for i in range(2 * field.bits)]

        def right(a: int, b: int) -> int:
            if op == "mul" and a.bit_count() == b.bit_count() == 1:
                return powers[a.bit_length() + b.bit_length() - 2]
            return field.step(op)(a, b)

        @cache
        def stored(element: int) -> int:
            return form.stored([form.split(element)] * form.lanes)

        deciding = binary.deciding_operands(degree, range(field.bits))
        pairs = ((a, b) for a, seconds in deciding for b in seconds)
        while batch := list(islice(pairs, _BATCH)):
            deadline.check()
            cases = [(stored(a), stored(b)) for a, b in batch]
            for pair, case, got in zip(batch, cases, self._image.computed(op, cases), strict=True):
                if got != stored(right(*pair)):
                    raise WrongSampleError(case)

"""Writes a step of Montgomery's ladder as three products of vectors of four elements.

With A, B = x0 + z0, x0 - z0 and C, D = x1 + z1, x1 - z1, the state is (A, B, C, D), and:

    (A, B, C, D) (A, B, B, A)                   gives  E = AA - BB, U = CB + DA, T = CB - DA
    (BB, E, U, T) (0, 2 a24, U, T)              plus 2 (AA, BB, 0, 0), gives  F = BB + a24 E
    (2 AA, 2 F, UU, TT) (BB, E, 1, x)           is (x0, z0, x1, z1)

The product by a24 takes a lane that the squaring leaves idle, sums and differences are taken before
carrying, and only the first factors cross the halves of a vector, in the exchange of the points.
"""

from fieldgen.groups.elliptic.four_lanes.limbs import Arithmetic, Limbs, Radix
from fieldgen.ir.lane.program import LaneOverflowError, LaneProgram, Value

_NEIGHBOURS = (1, 0, 3, 2)
_ALL, _ODD, _SUM = (1, 1, 1, 1), (0, 1, 0, 1), (0, 0, 1, 1)  # sets of lanes


def step(radix: Radix, a24: int) -> LaneProgram:
    """Returns the step. The last two lanes of `difference` are 1 and x, at any common scale."""
    code = LaneProgram(4)
    field = Arithmetic(code, radix)
    state, difference = (
        [code.load(array, i, radix.limit) for i in range(radix.count)]
        for array in ("s", "difference")
    )
    exchange = code.shift_left(code.load("swap", 0, 1), 1)
    orders = (code.xor(exchange, code.constant(order)) for order in ((0, 1, 2, 3), (0, 1, 1, 0)))
    left, right = ([code.permute_by(limb, order) for limb in state] for order in orders)

    first = field.product(left, right)
    roots = _butterflies(field, first, (0, 1, 1, 1))
    second = field.carried(_squares(field, roots, first, a24))
    factors = [code.blend(a, b, _SUM) for a, b in zip(roots, difference, strict=True)]
    for i, limb in enumerate(_butterflies(field, field.product(second, factors), _ALL)):
        if limb.high > radix.limit:
            raise LaneOverflowError("the state would grow from step to step")
        code.store("r", i, limb)
    return code


def _butterflies(field: Arithmetic, columns: Limbs, lanes: tuple[int, ...]) -> Limbs:
    """Returns (a + b, a - b, c + d, c - d), carried. Outside `lanes` it has the neighbour alone."""
    code, results = field.code, []
    multiple = field.radix.multiple_of_p([column.high for column in columns])
    for column, raised in zip(columns, multiple, strict=True):
        signed = code.sub_where(_ODD, raised, column, column)
        other = code.permute(column, _NEIGHBOURS)
        results.append(
            code.add(other, signed) if all(lanes) else code.add_where(lanes, other, signed, other)
        )
    return field.carried(results)


def _squares(field: Arithmetic, roots: Limbs, first: Limbs, a24: int) -> Limbs:
    """Returns (2 AA, 2 F, UU, TT), from (BB, E, U, T) and the first product."""
    code, radix = field.code, field.radix

    def factor(limb: Value, number: int) -> Value:
        return code.blend(code.constant((0, number, 0, 0)), limb, _SUM)

    addend = [code.blend(column, 0, _SUM) for column in first]
    if a24 >> radix.bits:
        factors = list(map(factor, roots, radix.split(2 * a24 % radix.p)))
        return field.product(roots, factors, [code.shift_left(column, 1) for column in addend])
    # A square has each limb times the lowest, as a product by one limb does. It doubles all those
    # terms but the first, whose factor is therefore doubled here.
    factors = list(map(factor, roots, radix.split(a24)))
    terms = field.square_terms(roots, factors, factor(roots[0], 2 * a24))
    return field.columns(terms, addend, 1)

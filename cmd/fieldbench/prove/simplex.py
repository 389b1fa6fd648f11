"""Bounds a linear form by the dual simplex method, in exact integers.

Only `_Tableau.pivot` and `_most` bear on soundness. A pivot combines true equations, so whichever
are chosen, the objective stays equal to the form, and its most over the variables' ranges is a
bound. All else only looks for good pivots.
"""

from math import gcd, lcm

from fieldbench.prove.system import ONE, Form, InfeasibleError, System, combined

Row = tuple[Form, int]  # a form and its positive denominator


def at_most(system: System, form: Form, limit: int, pivots: int) -> bool:
    """Returns whether the form is shown never to exceed the limit.

    If not, `system.suspects` gets the variables that were no integers where the search ended.
    """
    terms, shift = system.expanded(form)
    tableau = _Tableau(system, (terms, 1 << shift))
    for left in range(pivots, -1, -1):
        terms, denominator = tableau.objective
        if _most(system, terms) < (limit + 1) * denominator:  # The form's values are integers.
            return True
        system.deadline.check()
        if not (left and tableau.improve()):
            break
    return False


def _most(system: System, form: Form) -> int:
    low, high = system.low, system.high
    return sum(c * (high[v] if c > 0 else low[v]) for v, c in form.items())


def _substituted(row: Row, variable: int, by: Row) -> Row:
    terms, denominator = row
    if not (factor := terms.get(variable)):
        return row
    terms = combined((terms, by[1]), (by[0], factor))
    del terms[variable]
    common = gcd(denominator * by[1], *terms.values())
    return {v: c // common for v, c in terms.items()}, denominator * by[1] // common


class _Tableau:
    """Each basic variable has a row in terms of the others, which stand at the values of `at`."""

    def __init__(self, system: System, objective: Row) -> None:
        self.system, self.objective = system, objective
        self.rows: dict[int, Row] = {}
        self.at = {ONE: 1}

    def pivot(self, leaving: int, entering: int) -> None:
        terms, denominator = self.rows.pop(leaving)
        sign = 1 if terms[entering] > 0 else -1
        solved = {v: -sign * c for v, c in terms.items() if v != entering}
        row = solved | {leaving: sign * denominator}, abs(terms[entering])
        self.rows = {v: _substituted(other, entering, row) for v, other in self.rows.items()}
        self.rows[entering] = row
        self.objective = _substituted(self.objective, entering, row)

    def improve(self) -> bool:
        """Brings one variable back into its range. Returns False if none is outside."""
        system, at = self.system, self.at
        for v, c in self.objective[0].items():
            at[v] = system.high[v] if c > 0 else system.low[v]
        values, scale = self._point()
        outside = [
            v
            for v, value in enumerate(values)
            if not system.low[v] * scale <= value <= system.high[v] * scale
        ]
        system.suspects = [v for v, value in enumerate(values) if value % scale]
        if not outside:
            return False
        leaving = max(outside, key=lambda v: (v in self.rows, v in system.facts, v))
        if leaving not in self.rows:
            terms, shift = system.expansions[leaving]
            at |= {v: values[v] // scale for v in terms if v not in self.rows}
            row = terms, 1 << shift
            for v in terms.keys() & self.rows.keys():
                row = _substituted(row, v, self.rows[v])
            self.rows[leaving] = row
        too_high = values[leaving] > system.high[leaving] * scale
        at[leaving] = system.high[leaving] if too_high else system.low[leaving]
        self.pivot(leaving, self._entering(leaving, 1 if too_high else -1))
        return True

    def _entering(self, leaving: int, sign: int) -> int:
        """Moves the cheapest variables to their other ends, and returns the first that suffices."""
        system, at, (terms, denominator) = self.system, self.at, self.rows[leaving]
        costs, precision = self.objective[0], 64 + max(map(int.bit_length, terms.values()))
        excess = sign * (sum(c * at[v] for v, c in terms.items()) - denominator * at[leaving])
        moves = []
        for v, c in terms.items():
            end = system.low[v] if sign * c > 0 else system.high[v]
            if room := abs(c * (at[v] - end)):
                moves.append(((abs(costs.get(v, 0)) << precision) // abs(c), -room, v, end))
        for _, minus_room, v, end in sorted(moves):
            if (excess := excess + minus_room) <= 0:
                return v
            at[v] = end
        equation = combined((terms, -sign), ({leaving: denominator}, sign))
        assert _most(system, equation) < 0  # It is always 0, so this case cannot occur.
        raise InfeasibleError

    def _point(self) -> tuple[list[int], int]:
        """Returns every variable's value, times a scale.

        A variable that the tableau does not mention takes the value that the code would give it,
        which spares the pivots that would only repair it.
        """
        system, at, rows = self.system, self.at, self.rows
        scale = lcm(*(denominator for _, denominator in rows.values())) << system.precision
        placed = set(self.objective[0]).union(*(terms for terms, _ in rows.values()))
        values: list[int] = []
        for v, definition in enumerate(system.definitions):
            if v in rows:
                terms, denominator = rows[v]
                value = sum(c * at[u] for u, c in terms.items()) * (scale // denominator)
            elif v in placed:
                value = at[v] * scale
            elif definition:
                value = sum(c * values[u] for u, c in definition[0].items()) >> definition[1]
            else:
                value = system.natural(v, values, scale) * scale
            values.append(value)
        return values, scale

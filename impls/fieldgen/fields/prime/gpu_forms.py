"""Lists the products and reductions that suit a GPU, whose multiply-add is two words wide."""

from dataclasses import replace
from functools import partial

from fieldgen.fields.modulus import Modulus
from fieldgen.fields.prime import reductions
from fieldgen.fields.prime.forms import Form
from fieldgen.fields.prime.kernels import Kernels
from fieldgen.fields.prime.products import STRAIGHT_LINE, Product, karatsuba, staggered
from fieldgen.fields.prime.reductions.base import Reduction
from fieldgen.fields.prime.reductions.montgomery import Montgomery
from fieldgen.fields.prime.reductions.multiples import is_sparse
from fieldgen.fields.prime.reductions.staggered import StaggeredMontgomery
from fieldgen.fields.prime.reductions.top_first import TopFirst
from fieldgen.spec import UnsupportedError


def _karatsuba(depth: int) -> Product:
    return Product(
        partial(karatsuba.multiply, depth=depth, base=staggered.multiply),
        partial(karatsuba.square, depth=depth, base=staggered.square),
    )


PRODUCTS = STRAIGHT_LINE | {
    "schoolbook": Product(staggered.multiply, staggered.square),
    "karatsuba": _karatsuba(1),
    "karatsuba2": _karatsuba(2),
}


def candidates(name: str | None, modulus: Modulus, by_rows: bool) -> list[Reduction]:
    """Returns the forms of the named reduction, or of all, for a product by rows or another."""
    orders = (False, True) if by_rows else (False,)
    if name in ("montgomery", "montgomery-interleaved"):
        if name != "montgomery" and not by_rows:
            raise UnsupportedError("montgomery-interleaved needs the schoolbook product")
        return [StaggeredMontgomery(modulus, modulus.words, interleaved=name != "montgomery")]
    usual = reductions.candidates(name, modulus, by_rows=False)
    if name or modulus.words == 1:
        return usual
    # The usual Montgomery steps pay only where shifts and additions replace their products.
    found = [w for w in usual if not isinstance(w, Montgomery) or (w.shifts and not w.subtracts)]
    if is_sparse(modulus.p) and (modulus.p + 1) % (1 << 3 * modulus.word_bits) == 0:
        found.append(Montgomery(modulus, stride=3, shifts=True))
    counts = sorted({1, 2, modulus.words})
    return found + [StaggeredMontgomery(modulus, n, interleaved=i) for n in counts for i in orders]


def forms_of(kernels: Kernels, product: str | None, reduction: str | None) -> dict[str, list[Form]]:
    """Returns the forms of mul, sqr and reduce. A product that is named is not interleaved."""
    plain, modulus = PRODUCTS[product or "schoolbook"], kernels.modulus
    by_rows = product is None or (product == "schoolbook" and reduction is not None)
    ways = candidates(reduction, modulus, by_rows)
    general = [way for way in ways if not isinstance(way, TopFirst)]
    squares = [Form(kernels, "sqr", way, plain) for way in general]
    if product is None and modulus.bits % modulus.word_bits:
        doubled = replace(plain, square=staggered.doubled_square)
        separate = (way for way in general if not way.interleaved)
        squares += [Form(kernels, "sqr", way, doubled, "doubled") for way in separate]
    return {
        "mul": [Form(kernels, "mul", way, plain) for way in ways],
        "sqr": squares,
        "reduce": [Form(kernels, "reduce", way) for way in general],
    }

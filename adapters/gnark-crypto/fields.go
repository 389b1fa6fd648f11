package main

import (
	"fieldbench/worker"

	blsfp "github.com/consensys/gnark-crypto/ecc/bls12-381/fp"
	blsfr "github.com/consensys/gnark-crypto/ecc/bls12-381/fr"
	bnfp "github.com/consensys/gnark-crypto/ecc/bn254/fp"
	bnfr "github.com/consensys/gnark-crypto/ecc/bn254/fr"
	"github.com/consensys/gnark-crypto/field/babybear"
	"github.com/consensys/gnark-crypto/field/goldilocks"
)

// element is what the Element types of all fields have in common.
type element[E any] interface {
	*E
	SetBytes([]byte) *E
	Marshal() []byte
}

// The methods are named for each type, since a call through a type parameter is an indirect one.
var fields = map[string]worker.Served{
	"bn254-fp": field(
		(*bnfp.Element).Add, (*bnfp.Element).Sub, (*bnfp.Element).Mul, (*bnfp.Element).Div,
		(*bnfp.Element).Square, (*bnfp.Element).Inverse, (*bnfp.Element).Sqrt,
		bnfp.BatchInvert,
	),
	"bn254-fr": field(
		(*bnfr.Element).Add, (*bnfr.Element).Sub, (*bnfr.Element).Mul, (*bnfr.Element).Div,
		(*bnfr.Element).Square, (*bnfr.Element).Inverse, (*bnfr.Element).Sqrt,
		bnfr.BatchInvert,
	),
	"bls12-381-fp": field(
		(*blsfp.Element).Add, (*blsfp.Element).Sub, (*blsfp.Element).Mul, (*blsfp.Element).Div,
		(*blsfp.Element).Square, (*blsfp.Element).Inverse, (*blsfp.Element).Sqrt,
		blsfp.BatchInvert,
	),
	"bls12-381-fr": field(
		(*blsfr.Element).Add, (*blsfr.Element).Sub, (*blsfr.Element).Mul, (*blsfr.Element).Div,
		(*blsfr.Element).Square, (*blsfr.Element).Inverse, (*blsfr.Element).Sqrt,
		blsfr.BatchInvert,
	),
	"goldilocks": field(
		(*goldilocks.Element).Add, (*goldilocks.Element).Sub, (*goldilocks.Element).Mul, (*goldilocks.Element).Div,
		(*goldilocks.Element).Square, (*goldilocks.Element).Inverse, (*goldilocks.Element).Sqrt,
		goldilocks.BatchInvert,
	),
	"babybear": field(
		(*babybear.Element).Add, (*babybear.Element).Sub, (*babybear.Element).Mul, (*babybear.Element).Div,
		(*babybear.Element).Square, (*babybear.Element).Inverse, (*babybear.Element).Sqrt,
		babybear.BatchInvert,
	),
}

func field[E any, P element[E]](
	add, sub, mul, div func(r, a, b *E) *E, sqr, inv, sqrt func(r, a *E) *E,
	invBatch func(a []E) []E,
) worker.Served {
	return worker.Implementation[E]{
		Decode: func(r *E, bytes []byte) { P(r).SetBytes(bytes) },
		Encode: func(bytes []byte, a *E) { copy(bytes, P(a).Marshal()) },
		Binary: map[string]func(r, a, b *E) *E{"add": add, "sub": sub, "mul": mul, "div": div},
		Unary:  map[string]func(r, a *E) *E{"sqr": sqr, "inv": inv, "sqrt": sqrt},

		// The library allocates its result.
		InvBatch: func(r, a []E) { copy(r, invBatch(a)) },
	}
}

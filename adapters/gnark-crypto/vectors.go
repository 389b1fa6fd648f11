package main

import (
	"unsafe"

	"fieldbench/worker"

	blsfr "github.com/consensys/gnark-crypto/ecc/bls12-381/fr"
	bnfp "github.com/consensys/gnark-crypto/ecc/bn254/fp"
	bnfr "github.com/consensys/gnark-crypto/ecc/bn254/fr"
	"github.com/consensys/gnark-crypto/field/babybear"
)

// These fields have assembly for vectors. A value here is two or four of its widest blocks.
var vectors = map[string]worker.Served{
	"bn254-fp": vector[[16]bnfp.Element](
		(*bnfp.Vector).Add, (*bnfp.Vector).Sub, (*bnfp.Vector).Mul,
	),
	"bn254-fr": vector[[16]bnfr.Element](
		(*bnfr.Vector).Add, (*bnfr.Vector).Sub, (*bnfr.Vector).Mul,
	),
	"bls12-381-fr": vector[[16]blsfr.Element](
		(*blsfr.Vector).Add, (*blsfr.Vector).Sub, (*blsfr.Vector).Mul,
	),
	"babybear": vector[[64]babybear.Element](
		(*babybear.Vector).Add, (*babybear.Vector).Sub, (*babybear.Vector).Mul,
	),
}

// vector returns the arithmetic on A, which is an array of E, through the library's slice type V.
func vector[A any, V ~[]E, E any, P element[E]](add, sub, mul func(r *V, a, b V)) worker.Served {
	var array A
	var lane E
	lanes := int(unsafe.Sizeof(array) / unsafe.Sizeof(lane))
	slice := func(a *A) V { return unsafe.Slice((*E)(unsafe.Pointer(a)), lanes) }

	result := new(V) // made once, or each call would allocate it
	onArrays := func(op func(r *V, a, b V)) func(r, a, b *A) *A {
		return func(r, a, b *A) *A {
			*result = slice(r)
			op(result, slice(a), slice(b))
			return r
		}
	}
	product := onArrays(mul)

	return worker.Implementation[A]{
		Lanes: lanes,
		Decode: func(r *A, bytes []byte) {
			size := len(bytes) / lanes
			for i := range lanes {
				P(&slice(r)[i]).SetBytes(bytes[i*size:][:size])
			}
		},
		Encode: func(bytes []byte, a *A) {
			size := len(bytes) / lanes
			for i := range lanes {
				copy(bytes[i*size:], P(&slice(a)[i]).Marshal())
			}
		},
		Binary: map[string]func(r, a, b *A) *A{
			"add": onArrays(add), "sub": onArrays(sub), "mul": product,
		},
		Unary: map[string]func(r, a *A) *A{"sqr": func(r, a *A) *A { return product(r, a, a) }},
	}
}

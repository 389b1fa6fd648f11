package main

import (
	"fieldbench/worker"

	library "github.com/consensys/gnark-crypto/ecc/bn254/fp"
)

// build.sh copies this file for each other field, since Go inlines no call through a type parameter.
func init() {
	type element = library.Element
	type step = worker.Step[element]
	fields["bn254-fp"] = worker.Implementation[element]{
		Decode: func(r *element, bytes []byte) { r.SetBytes(bytes) },
		Encode: func(bytes []byte, a *element) { copy(bytes, a.Marshal()) },
		Loops: map[string]func([]step){
			"add": func(steps []step) {
				for _, s := range steps {
					s.R.Add(s.A, s.B)
				}
			},
			"sub": func(steps []step) {
				for _, s := range steps {
					s.R.Sub(s.A, s.B)
				}
			},
			"mul": func(steps []step) {
				for _, s := range steps {
					s.R.Mul(s.A, s.B)
				}
			},
			"sqr": func(steps []step) {
				for _, s := range steps {
					s.R.Square(s.A)
				}
			},
		},
		Binary: map[string]func(r, a, b *element) *element{"div": (*element).Div},
		Unary: map[string]func(r, a *element) *element{
			"inv": (*element).Inverse, "sqrt": (*element).Sqrt,
		},

		// The library allocates its result.
		InvBatch: func(r, a []element) { copy(r, library.BatchInvert(a)) },
	}
}

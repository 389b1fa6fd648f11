package main

import (
	"math/big"

	"fieldbench/worker"

	bls12381 "github.com/consensys/gnark-crypto/ecc/bls12-381"
	blsfp "github.com/consensys/gnark-crypto/ecc/bls12-381/fp"
	"github.com/consensys/gnark-crypto/ecc/bn254"
	bnfp "github.com/consensys/gnark-crypto/ecc/bn254/fp"
)

var curves = map[string]worker.Served{
	"BN254": curve[bn254.G1Jac](func(p *bn254.G1Affine) (x, y *bnfp.Element) {
		return &p.X, &p.Y
	}),
	"BLS12-381": curve[bls12381.G1Jac](func(p *bls12381.G1Affine) (x, y *blsfp.Element) {
		return &p.X, &p.Y
	}),
}

type jacobianPoint[J, A any] interface {
	*J
	Set(*J) *J
	FromAffine(*A) *J
	AddAssign(*J) *J
	Double(*J) *J
	ScalarMultiplication(*J, *big.Int) *J
	ScalarMultiplicationBase(*big.Int) *J
}

// affinePoint has (0, 0) for infinity, as fieldbench's encoding does.
type affinePoint[J, A any] interface {
	*A
	FromJacobian(*J) *A
	IsInfinity() bool
}

// curve returns the arithmetic on Jacobian points J, whose affine form A has coordinates of type E.
func curve[J, A, E any, PJ jacobianPoint[J, A], PA affinePoint[J, A], PE element[E]](
	coordinates func(*A) (x, y *E),
) worker.Served {
	affine, scalar := new(A), new(big.Int)
	makeAffine := func(r *J) *J { return PJ(r).FromAffine(PA(affine).FromJacobian(r)) }
	x, y := coordinates(affine)

	return worker.Implementation[J]{
		Decode: func(r *J, bytes []byte) {
			size := len(bytes) / 2
			PE(x).SetBytes(bytes[1 : 1+size])
			PE(y).SetBytes(bytes[1+size:])
			PJ(r).FromAffine(affine)
		},
		Encode: func(bytes []byte, p *J) {
			if PA(PA(affine).FromJacobian(p)).IsInfinity() {
				return
			}
			bytes[0] = 1
			copy(bytes[1:], append(PE(x).Marshal(), PE(y).Marshal()...))
		},
		Binary: map[string]func(r, p, q *J) *J{
			"padd": func(r, p, q *J) *J { return PJ(PJ(r).Set(p)).AddAssign(q) },
		},
		Unary: map[string]func(r, p *J) *J{
			"pdbl": func(r, p *J) *J { return PJ(r).Double(p) },
		},
		Scalar: map[string]func(r, p *J, k []byte) *J{
			"pmul": func(r, p *J, k []byte) *J {
				return makeAffine(PJ(r).ScalarMultiplication(p, scalar.SetBytes(k)))
			},
			"pmul-base": func(r, _ *J, k []byte) *J {
				return makeAffine(PJ(r).ScalarMultiplicationBase(scalar.SetBytes(k)))
			},
		},
	}
}

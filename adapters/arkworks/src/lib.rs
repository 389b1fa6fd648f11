//! The prime fields of ark-ff, their quadratic extensions, and the Weierstrass curves of ark-ec.

use ark_ec::scalar_mul::glv::GLVConfig;
use ark_ec::scalar_mul::BatchMulPreprocessing;
use ark_ec::short_weierstrass::{Affine, Projective};
use ark_ec::{AffineRepr, CurveGroup, PrimeGroup};
use ark_ff::{batch_inversion, AdditiveGroup, BigInteger, PrimeField};
use core::marker::PhantomData;
use fieldbench_worker::{
    export, BatchInverse, Curve, DotProduct, Field, Inverse, SquareRoot, TIMED_TERMS,
};

pub struct Finite<F>(PhantomData<F>);

impl<F: ark_ff::Field> Field for Finite<F> {
    type Element = F;
    const CANONICAL: bool = true;

    fn decode(r: &mut F, bytes: &[u8]) {
        let numbers = bytes.rchunks(bytes.len() / F::extension_degree() as usize);
        let coefficients = numbers.map(F::BasePrimeField::from_be_bytes_mod_order);
        *r = F::from_base_prime_field_elems(coefficients).expect("there is one for each power")
    }

    fn encode(bytes: &mut [u8], a: &F) {
        let numbers = bytes.rchunks_mut(bytes.len() / F::extension_degree() as usize);
        for (number, coefficient) in numbers.zip(a.to_base_prime_field_elements()) {
            number.copy_from_slice(&coefficient.into_bigint().to_bytes_be())
        }
    }

    fn add(r: &mut F, a: &F, b: &F) {
        *r = *a + b
    }

    fn sub(r: &mut F, a: &F, b: &F) {
        *r = *a - b
    }

    fn mul(r: &mut F, a: &F, b: &F) {
        *r = *a * b
    }

    fn sqr(r: &mut F, a: &F) {
        *r = a.square()
    }
}

impl<F: ark_ff::Field> Inverse for Finite<F> {
    fn inv(r: &mut F, a: &F) {
        *r = a.inverse().expect("the operand is not zero")
    }

    fn div(r: &mut F, a: &F, b: &F) {
        *r = *a / b
    }
}

impl<F: ark_ff::Field> BatchInverse for Finite<F> {
    /// The library works in place, and allocates its running products.
    fn inv_batch(r: &mut [F], a: &[F]) {
        r.copy_from_slice(a);
        batch_inversion(r)
    }
}

impl<F: ark_ff::Field> SquareRoot for Finite<F> {
    fn sqrt(r: &mut F, a: &F) {
        *r = a.sqrt().expect("the operand is a square")
    }
}

impl<F: ark_ff::Field> DotProduct for Finite<F> {
    /// `sum_of_products` needs its length at compile time, so only the timed length goes through it.
    fn dot(r: &mut F, a: &[F], b: &[F]) {
        *r = match (a.try_into(), b.try_into()) {
            (Ok(a), Ok(b)) => F::sum_of_products::<TIMED_TERMS>(a, b),
            _ => a.iter().zip(b).map(|(x, y)| *x * y).sum(),
        }
    }
}

/// Jacobian coordinates.
pub struct Weierstrass<C>(PhantomData<C>);

/// The table is sized for this many multiplications, which gives it a window of 8 bits.
const EXPECTED_SCALARS: usize = 4096;

impl<C: GLVConfig> Curve for Weierstrass<C> {
    type Point = Projective<C>;
    type BaseTable = BatchMulPreprocessing<Projective<C>>;

    fn base_table() -> Self::BaseTable {
        BatchMulPreprocessing::new(Projective::generator(), EXPECTED_SCALARS)
    }

    fn decode(r: &mut Projective<C>, coordinates: Option<(&[u8], &[u8])>) {
        let read = |bytes| {
            let mut coordinate = C::BaseField::ZERO;
            Finite::decode(&mut coordinate, bytes);
            coordinate
        };
        *r = match coordinates {
            Some((x, y)) => Affine::new_unchecked(read(x), read(y)).into(),
            None => Projective::ZERO,
        }
    }

    fn encode(x: &mut [u8], y: &mut [u8], p: &Projective<C>) -> bool {
        let Some(coordinates) = p.into_affine().xy() else {
            return false;
        };
        Finite::encode(x, &coordinates.0);
        Finite::encode(y, &coordinates.1);
        true
    }

    fn add(r: &mut Projective<C>, p: &Projective<C>, q: &Projective<C>) {
        *r = *p + q
    }

    fn double(r: &mut Projective<C>, p: &Projective<C>) {
        *r = p.double()
    }

    /// The operator `*` takes the GLV method only on G1, so it is called by its name.
    fn mul(r: &mut Projective<C>, p: &Projective<C>, k: &[u8]) {
        let scalar = C::ScalarField::from_be_bytes_mod_order(k);
        *r = C::glv_mul_projective(*p, scalar).into_affine().into()
    }

    fn mul_base(r: &mut Projective<C>, table: &Self::BaseTable, k: &[u8]) {
        *r = table.batch_mul(&[C::ScalarField::from_be_bytes_mod_order(k)])[0].into()
    }
}

#[cfg(feature = "bn254-fp")]
export!(
    Finite<ark_bn254::Fq>: Inverse + BatchInverse + SquareRoot + DotProduct,
    curve Weierstrass<ark_bn254::g1::Config>
);
#[cfg(feature = "bn254-fr")]
export!(Finite<ark_bn254::Fr>: Inverse + BatchInverse + SquareRoot + DotProduct);
#[cfg(feature = "bls12-381-fp")]
export!(
    Finite<ark_bls12_381::Fq>: Inverse + BatchInverse + SquareRoot + DotProduct,
    curve Weierstrass<ark_bls12_381::g1::Config>
);
#[cfg(feature = "bls12-381-fr")]
export!(Finite<ark_bls12_381::Fr>: Inverse + BatchInverse + SquareRoot + DotProduct);
#[cfg(feature = "bn254-fp2")]
export!(Finite<ark_bn254::Fq2>: Inverse + BatchInverse + SquareRoot + DotProduct);
#[cfg(feature = "bls12-381-fp2")]
export!(
    Finite<ark_bls12_381::Fq2>: Inverse + BatchInverse + SquareRoot + DotProduct,
    curve Weierstrass<ark_bls12_381::g2::Config>
);

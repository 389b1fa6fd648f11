//! The prime fields of ark-ff and the Weierstrass curves of ark-ec.

use ark_ec::scalar_mul::BatchMulPreprocessing;
use ark_ec::short_weierstrass::{Affine, Projective, SWCurveConfig};
use ark_ec::{AffineRepr, CurveGroup, PrimeGroup};
use ark_ff::{AdditiveGroup, BigInteger, PrimeField};
use core::marker::PhantomData;
use fieldbench_worker::{export, Curve, DotProduct, Field, Inverse, SquareRoot, TIMED_TERMS};

pub struct Prime<F>(PhantomData<F>);

impl<F: PrimeField> Field for Prime<F> {
    type Element = F;
    const CANONICAL: bool = true;

    fn decode(r: &mut F, bytes: &[u8]) {
        *r = F::from_be_bytes_mod_order(bytes)
    }

    fn encode(bytes: &mut [u8], a: &F) {
        bytes.copy_from_slice(&a.into_bigint().to_bytes_be())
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

impl<F: PrimeField> Inverse for Prime<F> {
    fn inv(r: &mut F, a: &F) {
        *r = a.inverse().expect("the operand is not zero")
    }

    fn div(r: &mut F, a: &F, b: &F) {
        *r = *a / b
    }
}

impl<F: PrimeField> SquareRoot for Prime<F> {
    fn sqrt(r: &mut F, a: &F) {
        *r = a.sqrt().expect("the operand is a square")
    }
}

impl<F: PrimeField> DotProduct for Prime<F> {
    /// `sum_of_products` needs its length at compile time, so only the timed length goes through it.
    fn dot(r: &mut F, a: &[F], b: &[F]) {
        *r = match (a.try_into(), b.try_into()) {
            (Ok(a), Ok(b)) => F::sum_of_products::<TIMED_TERMS>(a, b),
            _ => a.iter().zip(b).map(|(x, y)| *x * y).sum(),
        }
    }
}

/// Jacobian coordinates.
pub struct G1<C>(PhantomData<C>);

/// The table is sized for this many multiplications, which gives it a window of 8 bits.
const EXPECTED_SCALARS: usize = 4096;

impl<C: SWCurveConfig<BaseField: PrimeField>> Curve for G1<C> {
    type Point = Projective<C>;
    type BaseTable = BatchMulPreprocessing<Projective<C>>;

    fn base_table() -> Self::BaseTable {
        BatchMulPreprocessing::new(Projective::generator(), EXPECTED_SCALARS)
    }

    fn decode(r: &mut Projective<C>, coordinates: Option<(&[u8], &[u8])>) {
        let read = C::BaseField::from_be_bytes_mod_order;
        *r = match coordinates {
            Some((x, y)) => Affine::new_unchecked(read(x), read(y)).into(),
            None => Projective::ZERO,
        }
    }

    fn encode(x: &mut [u8], y: &mut [u8], p: &Projective<C>) -> bool {
        let Some(coordinates) = p.into_affine().xy() else {
            return false;
        };
        Prime::encode(x, &coordinates.0);
        Prime::encode(y, &coordinates.1);
        true
    }

    fn add(r: &mut Projective<C>, p: &Projective<C>, q: &Projective<C>) {
        *r = *p + q
    }

    fn double(r: &mut Projective<C>, p: &Projective<C>) {
        *r = p.double()
    }

    /// Only a projective point is multiplied by the GLV method.
    fn mul(r: &mut Projective<C>, p: &Projective<C>, k: &[u8]) {
        let scalar = C::ScalarField::from_be_bytes_mod_order(k);
        *r = (*p * scalar).into_affine().into()
    }

    fn mul_base(r: &mut Projective<C>, table: &Self::BaseTable, k: &[u8]) {
        *r = table.batch_mul(&[C::ScalarField::from_be_bytes_mod_order(k)])[0].into()
    }
}

#[cfg(feature = "bn254-fp")]
export!(Prime<ark_bn254::Fq>: Inverse + SquareRoot + DotProduct, curve G1<ark_bn254::g1::Config>);
#[cfg(feature = "bn254-fr")]
export!(Prime<ark_bn254::Fr>: Inverse + SquareRoot + DotProduct);
#[cfg(feature = "bls12-381-fp")]
export!(
    Prime<ark_bls12_381::Fq>: Inverse + SquareRoot + DotProduct,
    curve G1<ark_bls12_381::g1::Config>
);
#[cfg(feature = "bls12-381-fr")]
export!(Prime<ark_bls12_381::Fr>: Inverse + SquareRoot + DotProduct);

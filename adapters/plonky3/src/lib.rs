//! Plonky3's prime fields, one value at a time or packed into the CPU's widest vectors.

use core::marker::PhantomData;
use fieldbench_worker::{
    export, BatchInverse, DotProduct, Field, Inverse, SquareRoot, TIMED_TERMS,
};
use p3_field::integers::QuotientMap;
use p3_field::{batch_multiplicative_inverse, PackedField, PrimeField64};

/// A scalar counts as a packing of one lane, so `P` is either.
pub struct Lanes<P, const CANONICAL: bool>(PhantomData<P>);

impl<P: PackedField<Scalar: PrimeField64>, const CANONICAL: bool> Field for Lanes<P, CANONICAL> {
    type Element = P;
    const LANES: usize = P::WIDTH;
    const CANONICAL: bool = CANONICAL;

    fn decode(r: &mut P, bytes: &[u8]) {
        let encodings = bytes.chunks(bytes.len() / P::WIDTH);
        for (lane, encoding) in r.as_slice_mut().iter_mut().zip(encodings) {
            let mut word = [0; 8];
            word[8 - encoding.len()..].copy_from_slice(encoding);
            *lane = P::Scalar::from_int(u64::from_be_bytes(word));
        }
    }

    fn encode(bytes: &mut [u8], a: &P) {
        let size = bytes.len() / P::WIDTH;
        for (lane, encoding) in a.as_slice().iter().zip(bytes.chunks_mut(size)) {
            encoding.copy_from_slice(&lane.as_canonical_u64().to_be_bytes()[8 - size..]);
        }
    }

    fn add(r: &mut P, a: &P, b: &P) {
        *r = *a + *b
    }

    fn sub(r: &mut P, a: &P, b: &P) {
        *r = *a - *b
    }

    fn mul(r: &mut P, a: &P, b: &P) {
        *r = *a * *b
    }

    fn sqr(r: &mut P, a: &P) {
        *r = a.square()
    }
}

impl<P: PackedField<Scalar: PrimeField64>, const C: bool> DotProduct for Lanes<P, C> {
    /// `dot_product` needs its length at compile time, so only the timed length goes through it.
    fn dot(r: &mut P, a: &[P], b: &[P]) {
        *r = match (a.try_into(), b.try_into()) {
            (Ok(a), Ok(b)) => P::dot_product::<TIMED_TERMS>(a, b),
            _ => a.iter().zip(b).map(|(x, y)| *x * *y).sum(),
        }
    }
}

impl<F: PrimeField64, const C: bool> Inverse for Lanes<F, C> {
    fn inv(r: &mut F, a: &F) {
        *r = a.inverse()
    }

    fn div(r: &mut F, a: &F, b: &F) {
        *r = *a / *b
    }
}

impl<F: PrimeField64, const C: bool> BatchInverse for Lanes<F, C> {
    /// The library allocates its result, and packs the values by itself.
    fn inv_batch(r: &mut [F], a: &[F]) {
        r.copy_from_slice(&batch_multiplicative_inverse(a))
    }
}

impl<F: PrimeField64, const C: bool> SquareRoot for Lanes<F, C> {
    fn sqrt(r: &mut F, a: &F) {
        *r = a.try_sqrt().expect("the operand is a square")
    }
}

macro_rules! export_variant {
    ($field:ty, canonical = $canonical:literal) => {
        #[cfg(feature = "scalar")]
        export!(Lanes<$field, $canonical>: Inverse + BatchInverse + SquareRoot + DotProduct);
        #[cfg(feature = "packed")]
        export!(Lanes<<$field as p3_field::Field>::Packing, $canonical>: DotProduct);
    };
}

#[cfg(feature = "babybear")]
export_variant!(p3_baby_bear::BabyBear, canonical = true);
#[cfg(feature = "goldilocks")]
export_variant!(p3_goldilocks::Goldilocks, canonical = false); // any 64 bits
#[cfg(feature = "m31")]
export_variant!(p3_mersenne_31::Mersenne31, canonical = false); // zero may be held as p

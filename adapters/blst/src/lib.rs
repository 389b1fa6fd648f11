//! blst's C interface, as its crate declares it.
//!
//! Safety: each call is given references to values of the types and sizes that it declares.

use blst::*;
use fieldbench_worker::{export, reversed, Curve, Field, Inverse, SquareRoot};

/// Implements the arithmetic that the fields have under different names.
macro_rules! field {
    ($name:ident, $element:ty, $decode:ident, $encode:ident,
     $add:ident, $sub:ident, $mul:ident, $sqr:ident, $inv:ident) => {
        pub struct $name;

        impl Field for $name {
            type Element = $element;
            const CANONICAL: bool = true;

            fn decode(r: &mut $element, bytes: &[u8]) {
                $decode(r, bytes)
            }

            fn encode(bytes: &mut [u8], a: &$element) {
                $encode(bytes, a)
            }

            fn add(r: &mut $element, a: &$element, b: &$element) {
                unsafe { $add(r, a, b) }
            }

            fn sub(r: &mut $element, a: &$element, b: &$element) {
                unsafe { $sub(r, a, b) }
            }

            fn mul(r: &mut $element, a: &$element, b: &$element) {
                unsafe { $mul(r, a, b) }
            }

            fn sqr(r: &mut $element, a: &$element) {
                unsafe { $sqr(r, a) }
            }
        }

        impl Inverse for $name {
            fn inv(r: &mut $element, a: &$element) {
                unsafe { $inv(r, a) }
            }

            fn div(r: &mut $element, a: &$element, b: &$element) {
                let mut inverse = <$element>::default();
                Self::inv(&mut inverse, b);
                Self::mul(r, a, &inverse)
            }
        }
    };
}

const FP_BYTES: usize = 48;

fn decode_fp(r: &mut blst_fp, bytes: &[u8]) {
    assert_eq!(bytes.len(), FP_BYTES);
    unsafe { blst_fp_from_bendian(r, bytes.as_ptr()) }
}

fn encode_fp(bytes: &mut [u8], a: &blst_fp) {
    assert_eq!(bytes.len(), FP_BYTES);
    unsafe { blst_bendian_from_fp(bytes.as_mut_ptr(), a) }
}

fn decode_fp2(r: &mut blst_fp2, bytes: &[u8]) {
    decode_fp(&mut r.fp[1], &bytes[..FP_BYTES]);
    decode_fp(&mut r.fp[0], &bytes[FP_BYTES..])
}

fn encode_fp2(bytes: &mut [u8], a: &blst_fp2) {
    encode_fp(&mut bytes[..FP_BYTES], &a.fp[1]);
    encode_fp(&mut bytes[FP_BYTES..], &a.fp[0])
}

fn decode_fr(r: &mut blst_fr, bytes: &[u8]) {
    unsafe { blst_fr_from_scalar(r, &blst_scalar { b: reversed(bytes) }) }
}

fn encode_fr(bytes: &mut [u8], a: &blst_fr) {
    let mut scalar = blst_scalar::default();
    unsafe { blst_scalar_from_fr(&mut scalar, a) }
    bytes.copy_from_slice(&scalar.b);
    bytes.reverse();
}

field! {
    Fp, blst_fp, decode_fp, encode_fp,
    blst_fp_add, blst_fp_sub, blst_fp_mul, blst_fp_sqr, blst_fp_inverse
}

field! {
    Fp2, blst_fp2, decode_fp2, encode_fp2,
    blst_fp2_add, blst_fp2_sub, blst_fp2_mul, blst_fp2_sqr, blst_fp2_inverse
}

field! {
    Fr, blst_fr, decode_fr, encode_fr,
    blst_fr_add, blst_fr_sub, blst_fr_mul, blst_fr_sqr, blst_fr_inverse
}

impl SquareRoot for Fp {
    fn sqrt(r: &mut blst_fp, a: &blst_fp) {
        assert!(unsafe { blst_fp_sqrt(r, a) })
    }
}

impl SquareRoot for Fp2 {
    fn sqrt(r: &mut blst_fp2, a: &blst_fp2) {
        assert!(unsafe { blst_fp2_sqrt(r, a) })
    }
}

const SCALAR_BITS: usize = 255;

/// Implements G1 or G2 in Jacobian coordinates. An affine point of all zeros is infinity.
macro_rules! curve {
    ($name:ident, $field:ty, $point:ty, $affine:ty, $generator:ident, $is_inf:ident,
     $from_affine:ident, $to_affine:ident, $from_jacobian:ident,
     $add:ident, $double:ident, $mult:ident) => {
        pub struct $name;

        impl Curve for $name {
            type Point = $point;

            /// blst has no table, so this is the base point itself.
            type BaseTable = $point;

            fn base_table() -> $point {
                unsafe { *$generator() }
            }

            fn decode(r: &mut $point, coordinates: Option<(&[u8], &[u8])>) {
                let mut affine = <$affine>::default();
                if let Some((x, y)) = coordinates {
                    <$field>::decode(&mut affine.x, x);
                    <$field>::decode(&mut affine.y, y);
                }
                unsafe { $from_affine(r, &affine) }
            }

            fn encode(x: &mut [u8], y: &mut [u8], p: &$point) -> bool {
                if unsafe { $is_inf(p) } {
                    return false;
                }
                let mut affine = <$affine>::default();
                unsafe { $to_affine(&mut affine, p) }
                <$field>::encode(x, &affine.x);
                <$field>::encode(y, &affine.y);
                true
            }

            fn add(r: &mut $point, p: &$point, q: &$point) {
                unsafe { $add(r, p, q) }
            }

            fn double(r: &mut $point, p: &$point) {
                unsafe { $double(r, p) }
            }

            fn mul(r: &mut $point, p: &$point, k: &[u8]) {
                let scalar: [u8; 32] = reversed(k);
                let mut product = <$point>::default();
                unsafe {
                    $mult(&mut product, p, scalar.as_ptr(), SCALAR_BITS);
                    $from_jacobian(r, &product)
                }
            }

            fn mul_base(r: &mut $point, base: &$point, k: &[u8]) {
                Self::mul(r, base, k)
            }
        }
    };
}

curve! {
    G1, Fp, blst_p1, blst_p1_affine, blst_p1_generator, blst_p1_is_inf,
    blst_p1_from_affine, blst_p1_to_affine, blst_p1_from_jacobian,
    blst_p1_add_or_double, blst_p1_double, blst_p1_mult
}

curve! {
    G2, Fp2, blst_p2, blst_p2_affine, blst_p2_generator, blst_p2_is_inf,
    blst_p2_from_affine, blst_p2_to_affine, blst_p2_from_jacobian,
    blst_p2_add_or_double, blst_p2_double, blst_p2_mult
}

#[cfg(feature = "bls12-381-fp")]
export!(Fp: Inverse + SquareRoot, curve G1);
#[cfg(feature = "bls12-381-fp2")]
export!(Fp2: Inverse + SquareRoot, curve G2);
#[cfg(feature = "bls12-381-fr")]
export!(Fr: Inverse);

/// The scalar field's inversion has no self-check, so all of that field is constant-time.
#[cfg(feature = "bls12-381-fr")]
#[export_name = "bench_labels"]
static LABELS: [u8; 15] = *b"variable_time=\0";

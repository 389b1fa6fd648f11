//! The 64-bit fields of the fiat-crypto crate. Its functions take their result first, and its
//! bytes are little-endian.
#![no_std]

use fieldbench_worker::{export, reversed, Field};

/// Saturated words in Montgomery form, always fully reduced.
#[allow(unused_macros)] // a build has one field
macro_rules! montgomery {
    ($module:ident, $element:ident, $plain:ident, $from_bytes:ident, $to_bytes:ident,
     $enter:ident, $leave:ident, $add:ident, $sub:ident, $mul:ident, $square:ident) => {
        const _: () = {
            use fiat_crypto::$module::*;

            struct Fp;

            impl Field for Fp {
                type Element = $element;
                const CANONICAL: bool = true;

                fn decode(r: &mut $element, bytes: &[u8]) {
                    let mut plain = $plain(Default::default());
                    $from_bytes(&mut plain.0, &reversed(bytes));
                    $enter(r, &plain);
                }

                fn encode(bytes: &mut [u8], a: &$element) {
                    let mut plain = $plain(Default::default());
                    $leave(&mut plain, a);
                    $to_bytes(bytes.try_into().unwrap(), &plain.0);
                    bytes.reverse();
                }

                fn add(r: &mut $element, a: &$element, b: &$element) {
                    $add(r, a, b)
                }

                fn sub(r: &mut $element, a: &$element, b: &$element) {
                    $sub(r, a, b)
                }

                fn mul(r: &mut $element, a: &$element, b: &$element) {
                    $mul(r, a, b)
                }

                fn sqr(r: &mut $element, a: &$element) {
                    $square(r, a)
                }
            }

            export!(Fp);
        };
    };
}

/// Unsaturated limbs. An element has the crate's "tight" bounds, so sums are carried at once.
#[allow(unused_macros)]
macro_rules! solinas {
    ($module:ident, $element:ident, $loose:ident, $from_bytes:ident, $to_bytes:ident,
     $relax:ident, $carry:ident, $add:ident, $sub:ident, $mul:ident, $square:ident) => {
        const _: () = {
            use fiat_crypto::$module::*;

            fn relaxed(a: &$element) -> $loose {
                let mut loose = $loose(Default::default());
                $relax(&mut loose, a);
                loose
            }

            struct Fp;

            impl Field for Fp {
                type Element = $element;
                const CANONICAL: bool = false;

                fn decode(r: &mut $element, bytes: &[u8]) {
                    $from_bytes(r, &reversed(bytes));
                }

                fn encode(bytes: &mut [u8], a: &$element) {
                    $to_bytes(bytes.try_into().unwrap(), a);
                    bytes.reverse();
                }

                fn add(r: &mut $element, a: &$element, b: &$element) {
                    let mut sum = $loose(Default::default());
                    $add(&mut sum, a, b);
                    $carry(r, &sum)
                }

                fn sub(r: &mut $element, a: &$element, b: &$element) {
                    let mut difference = $loose(Default::default());
                    $sub(&mut difference, a, b);
                    $carry(r, &difference)
                }

                fn mul(r: &mut $element, a: &$element, b: &$element) {
                    $mul(r, &relaxed(a), &relaxed(b))
                }

                fn sqr(r: &mut $element, a: &$element) {
                    $square(r, &relaxed(a))
                }
            }

            export!(Fp);
        };
    };
}

#[cfg(feature = "p224")]
montgomery! {
    p224_64, fiat_p224_montgomery_domain_field_element,
    fiat_p224_non_montgomery_domain_field_element, fiat_p224_from_bytes, fiat_p224_to_bytes,
    fiat_p224_to_montgomery, fiat_p224_from_montgomery, fiat_p224_add, fiat_p224_sub,
    fiat_p224_mul, fiat_p224_square
}

#[cfg(feature = "p256")]
montgomery! {
    p256_64, fiat_p256_montgomery_domain_field_element,
    fiat_p256_non_montgomery_domain_field_element, fiat_p256_from_bytes, fiat_p256_to_bytes,
    fiat_p256_to_montgomery, fiat_p256_from_montgomery, fiat_p256_add, fiat_p256_sub,
    fiat_p256_mul, fiat_p256_square
}

#[cfg(feature = "p384")]
montgomery! {
    p384_64, fiat_p384_montgomery_domain_field_element,
    fiat_p384_non_montgomery_domain_field_element, fiat_p384_from_bytes, fiat_p384_to_bytes,
    fiat_p384_to_montgomery, fiat_p384_from_montgomery, fiat_p384_add, fiat_p384_sub,
    fiat_p384_mul, fiat_p384_square
}

#[cfg(feature = "secp256k1")]
montgomery! {
    secp256k1_montgomery_64,
    fiat_secp256k1_montgomery_montgomery_domain_field_element,
    fiat_secp256k1_montgomery_non_montgomery_domain_field_element,
    fiat_secp256k1_montgomery_from_bytes, fiat_secp256k1_montgomery_to_bytes,
    fiat_secp256k1_montgomery_to_montgomery, fiat_secp256k1_montgomery_from_montgomery,
    fiat_secp256k1_montgomery_add, fiat_secp256k1_montgomery_sub, fiat_secp256k1_montgomery_mul,
    fiat_secp256k1_montgomery_square
}

#[cfg(feature = "p25519")]
solinas! {
    curve25519_64, fiat_25519_tight_field_element, fiat_25519_loose_field_element,
    fiat_25519_from_bytes, fiat_25519_to_bytes, fiat_25519_relax, fiat_25519_carry,
    fiat_25519_add, fiat_25519_sub,
    fiat_25519_carry_mul, fiat_25519_carry_square
}

#[cfg(feature = "p448")]
solinas! {
    p448_solinas_64, fiat_p448_tight_field_element, fiat_p448_loose_field_element,
    fiat_p448_from_bytes, fiat_p448_to_bytes, fiat_p448_relax, fiat_p448_carry,
    fiat_p448_add, fiat_p448_sub,
    fiat_p448_carry_mul, fiat_p448_carry_square
}

#[cfg(feature = "p521")]
solinas! {
    p521_64, fiat_p521_tight_field_element, fiat_p521_loose_field_element,
    fiat_p521_from_bytes, fiat_p521_to_bytes, fiat_p521_relax, fiat_p521_carry,
    fiat_p521_add, fiat_p521_sub,
    fiat_p521_carry_mul, fiat_p521_carry_square
}

//! The crate's 64-bit fields, each behind the same table of C functions.

use core::ffi::CStr;
use core::mem::{size_of, zeroed};

type Unary = unsafe extern "C" fn(*mut u8, *const u8);
type Binary = unsafe extern "C" fn(*mut u8, *const u8, *const u8);

#[derive(Clone, Copy)]
pub struct Field {
    pub name: &'static CStr,
    pub element_size: usize,
    pub canonical: bool,
    pub decode: Unary,
    pub encode: Unary,
    pub add: Binary,
    pub sub: Binary,
    pub mul: Binary,
    pub sqr: Unary,
}

/// The crate's bytes are little-endian, and fieldbench's big-endian.
unsafe fn read_reversed<const N: usize>(bytes: *const u8) -> [u8; N] {
    let mut value = *bytes.cast::<[u8; N]>();
    value.reverse();
    value
}

unsafe fn write_reversed<const N: usize>(bytes: *mut u8, mut value: [u8; N]) {
    value.reverse();
    *bytes.cast() = value;
}

/// Calls one of the crate's functions, whose first argument is its result.
macro_rules! result_of {
    ($function:ident($($argument:expr),*)) => {{
        let mut result = zeroed();
        $function(&mut result, $($argument),*);
        result
    }};
}

/// A C function of pointers that stores the value of `$body`, with its inputs as references.
macro_rules! operation {
    ($element:ty, |$($input:ident),*| $body:expr) => {{
        unsafe extern "C" fn operation(r: *mut u8, $($input: *const u8),*) {
            $(let $input = &*$input.cast::<$element>();)*
            *r.cast::<$element>() = $body;
        }
        operation
    }};
}

/// Saturated words in Montgomery form, always fully reduced.
macro_rules! montgomery {
    ($name:literal, $module:ident, $element:ident, $plain:ident, $from_bytes:ident, $to_bytes:ident,
     $enter:ident, $leave:ident, $add:ident, $sub:ident, $mul:ident, $square:ident) => {{
        use fiat_crypto::$module::*;
        unsafe extern "C" fn decode(r: *mut u8, bytes: *const u8) {
            let plain = $plain(result_of!($from_bytes(&read_reversed(bytes))));
            $enter(&mut *r.cast(), &plain);
        }
        unsafe extern "C" fn encode(bytes: *mut u8, a: *const u8) {
            let plain: $plain = result_of!($leave(&*a.cast()));
            write_reversed(bytes, result_of!($to_bytes(&plain.0)));
        }
        Field {
            name: $name,
            element_size: size_of::<$element>(),
            canonical: true,
            decode,
            encode,
            add: operation!($element, |a, b| result_of!($add(a, b))),
            sub: operation!($element, |a, b| result_of!($sub(a, b))),
            mul: operation!($element, |a, b| result_of!($mul(a, b))),
            sqr: operation!($element, |a| result_of!($square(a))),
        }
    }};
}

/// Unsaturated limbs. An element has the crate's "tight" bounds, so sums are carried at once.
macro_rules! solinas {
    ($name:literal, $module:ident, $element:ident, $from_bytes:ident, $to_bytes:ident,
     $relax:ident, $carry:ident, $add:ident, $sub:ident, $mul:ident, $square:ident) => {{
        use fiat_crypto::$module::*;
        unsafe extern "C" fn decode(r: *mut u8, bytes: *const u8) {
            $from_bytes(&mut *r.cast(), &read_reversed(bytes));
        }
        unsafe extern "C" fn encode(bytes: *mut u8, a: *const u8) {
            write_reversed(bytes, result_of!($to_bytes(&*a.cast())));
        }
        Field {
            name: $name,
            element_size: size_of::<$element>(),
            canonical: false,
            decode,
            encode,
            add: operation!($element, |a, b| result_of!($carry(&result_of!($add(a, b))))),
            sub: operation!($element, |a, b| result_of!($carry(&result_of!($sub(a, b))))),
            mul: operation!($element, |a, b| {
                result_of!($mul(&result_of!($relax(a)), &result_of!($relax(b))))
            }),
            sqr: operation!($element, |a| result_of!($square(&result_of!($relax(a))))),
        }
    }};
}

#[rustfmt::skip]
pub const FIELDS: [Field; 7] = [
    montgomery!(c"p224", p224_64, fiat_p224_montgomery_domain_field_element,
        fiat_p224_non_montgomery_domain_field_element, fiat_p224_from_bytes, fiat_p224_to_bytes,
        fiat_p224_to_montgomery, fiat_p224_from_montgomery, fiat_p224_add, fiat_p224_sub,
        fiat_p224_mul, fiat_p224_square),
    montgomery!(c"p256", p256_64, fiat_p256_montgomery_domain_field_element,
        fiat_p256_non_montgomery_domain_field_element, fiat_p256_from_bytes, fiat_p256_to_bytes,
        fiat_p256_to_montgomery, fiat_p256_from_montgomery, fiat_p256_add, fiat_p256_sub,
        fiat_p256_mul, fiat_p256_square),
    montgomery!(c"p384", p384_64, fiat_p384_montgomery_domain_field_element,
        fiat_p384_non_montgomery_domain_field_element, fiat_p384_from_bytes, fiat_p384_to_bytes,
        fiat_p384_to_montgomery, fiat_p384_from_montgomery, fiat_p384_add, fiat_p384_sub,
        fiat_p384_mul, fiat_p384_square),
    montgomery!(c"secp256k1", secp256k1_montgomery_64,
        fiat_secp256k1_montgomery_montgomery_domain_field_element,
        fiat_secp256k1_montgomery_non_montgomery_domain_field_element,
        fiat_secp256k1_montgomery_from_bytes, fiat_secp256k1_montgomery_to_bytes,
        fiat_secp256k1_montgomery_to_montgomery, fiat_secp256k1_montgomery_from_montgomery,
        fiat_secp256k1_montgomery_add, fiat_secp256k1_montgomery_sub, fiat_secp256k1_montgomery_mul,
        fiat_secp256k1_montgomery_square),
    solinas!(c"p25519", curve25519_64, fiat_25519_tight_field_element, fiat_25519_from_bytes,
        fiat_25519_to_bytes, fiat_25519_relax, fiat_25519_carry, fiat_25519_add, fiat_25519_sub,
        fiat_25519_carry_mul, fiat_25519_carry_square),
    solinas!(c"p448", p448_solinas_64, fiat_p448_tight_field_element, fiat_p448_from_bytes,
        fiat_p448_to_bytes, fiat_p448_relax, fiat_p448_carry, fiat_p448_add, fiat_p448_sub,
        fiat_p448_carry_mul, fiat_p448_carry_square),
    solinas!(c"p521", p521_64, fiat_p521_tight_field_element, fiat_p521_from_bytes,
        fiat_p521_to_bytes, fiat_p521_relax, fiat_p521_carry, fiat_p521_add, fiat_p521_sub,
        fiat_p521_carry_mul, fiat_p521_carry_square),
];

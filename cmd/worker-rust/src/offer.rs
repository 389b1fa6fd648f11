//! [`offer!`](crate::offer), which serves a few plain functions without the traits.

use core::mem::needs_drop;

/// Returns the bytes that a value takes in the worker's pools.
///
/// The worker hands out zeroed memory, which need not be a valid `T`. So a value that owns
/// something is followed by a byte that says whether there is one to drop.
pub const fn slot_size<T>() -> usize {
    size_of::<T>()
        + if needs_drop::<T>() {
            align_of::<T>()
        } else {
            0
        }
}

/// Replaces the value in a slot.
///
/// # Safety
/// The slot has `slot_size::<T>()` bytes, which are zero or were written by this function.
#[inline(always)]
pub unsafe fn put<T>(slot: *mut T, value: T) {
    if needs_drop::<T>() && slot.add(1).cast::<u8>().replace(1) == 1 {
        slot.drop_in_place()
    }
    slot.write(value)
}

/// Defines the `bench_*` symbols from the functions `decode`, `encode` and those that it names.
/// A library may expand it once.
///
/// ```ignore
/// offer!(field Fp: add, sub, mul, div, sqr, inv, sqrt);
/// offer!(curve Point: padd, pdbl, pmul, pmul_base);
///
/// fn decode(bytes: &[u8]) -> Fp;
/// fn encode(bytes: &mut [u8], a: &Fp); // The bytes start as zeros.
/// fn mul(a: &Fp, b: &Fp) -> Fp;        // likewise add, sub, div and padd
/// fn sqr(a: &Fp) -> Fp;                // likewise inv, sqrt and pdbl
/// fn pmul(p: &Point, k: &[u8]) -> Point;
/// fn pmul_base(k: &[u8]) -> Point;
/// ```
#[macro_export]
macro_rules! offer {
    (field $value:ty: $($op:ident),+ $(,)?) => {
        $crate::offer!(@values $value, "bench_element_size", "bench_decode", "bench_encode",
            $crate::contract::element_bytes(), $($op),+);
    };
    (curve $value:ty: $($op:ident),+ $(,)?) => {
        $crate::offer!(@values $value, "bench_point_size", "bench_point_decode",
            "bench_point_encode", $crate::contract::point_bytes(), $($op),+);
    };
    (@values $value:ty, $size:literal, $decode:literal, $encode:literal, $bytes:expr,
        $($op:ident),+) => {
        const _: () = {
            #[export_name = $size]
            static SLOT_SIZE: usize = $crate::offer::slot_size::<$value>();

            #[no_mangle]
            extern "C" fn bench_init(
                setup: &$crate::contract::BenchSetup,
            ) -> *const core::ffi::c_char {
                $crate::contract::start(setup);
                if let Some(options) = option_env!("FIELDBENCH_OPTIONS") {
                    $crate::contract::label(c"options", options);
                }
                core::ptr::null()
            }

            #[export_name = $decode]
            unsafe extern "C" fn exported_decode(r: *mut $value, bytes: *const u8) {
                $crate::offer::put(r, decode(core::slice::from_raw_parts(bytes, $bytes)))
            }

            #[export_name = $encode]
            unsafe extern "C" fn exported_encode(bytes: *mut u8, a: &$value) {
                bytes.write_bytes(0, $bytes);
                encode(core::slice::from_raw_parts_mut(bytes, $bytes), a)
            }

            $($crate::offer_operation!($op, $op, $value);)+
        };
    };
}

/// Defines the symbol of one operation, whose name is given twice: to choose a rule, and to call.
#[doc(hidden)]
#[macro_export]
macro_rules! offer_operation {
    (add, $($rest:tt)*) => { $crate::offer_operation!(@(a, b) $($rest)*); };
    (sub, $($rest:tt)*) => { $crate::offer_operation!(@(a, b) $($rest)*); };
    (mul, $($rest:tt)*) => { $crate::offer_operation!(@(a, b) $($rest)*); };
    (div, $($rest:tt)*) => { $crate::offer_operation!(@(a, b) $($rest)*); };
    (padd, $($rest:tt)*) => { $crate::offer_operation!(@(a, b) $($rest)*); };
    (sqr, $($rest:tt)*) => { $crate::offer_operation!(@(a) $($rest)*); };
    (inv, $($rest:tt)*) => { $crate::offer_operation!(@(a) $($rest)*); };
    (sqrt, $($rest:tt)*) => { $crate::offer_operation!(@(a) $($rest)*); };
    (pdbl, $($rest:tt)*) => { $crate::offer_operation!(@(a) $($rest)*); };
    (pmul, $($rest:tt)*) => { $crate::offer_operation!(@(a; k) $($rest)*); };
    (pmul_base, $($rest:tt)*) => { $crate::offer_operation!(@(; k) $($rest)*); };
    (@($($operand:ident),* $(; $scalar:ident)?) $function:ident, $value:ty) => {
        const _: () = {
            #[export_name = concat!("bench_", stringify!($function))]
            unsafe extern "C" fn exported(
                r: *mut $value,
                $($operand: &$value,)*
                $($scalar: *const u8)?
            ) {
                $(let $scalar =
                    core::slice::from_raw_parts($scalar, $crate::contract::scalar_bytes());)?
                $crate::offer::put(r, $function($($operand,)* $($scalar)?))
            }
        };
    };
    ($other:ident, $($rest:tt)*) => {
        compile_error!(concat!(
            "`",
            stringify!($other),
            "` is none of add, sub, mul, div, sqr, inv, sqrt, padd, pdbl, pmul and pmul_base"
        ));
    };
}

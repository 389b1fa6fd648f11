//! The `bench_*` symbols. Each calls its trait's function directly, so that it can be inlined.
//!
//! Safety: the worker has one thread, calls `bench_init` first, and passes pointers to values and
//! encodings of the sizes that it has been told.

/// Defines the `bench_*` symbols for a field, the further traits that it has, and a curve over it.
/// A library may expand it once, so one that serves several fields chooses by a feature.
///
/// ```ignore
/// export!(Fp);
/// export!(Fp: Inverse + SquareRoot, curve G1);
/// ```
#[macro_export]
macro_rules! export {
    ($field:ty $(: $first:ident $(+ $further:ident)*)? $(, curve $curve:ty)?) => {
        const _: () = {
            use core::slice::{from_raw_parts, from_raw_parts_mut};
            use $crate::contract::{self, BenchSetup};

            type Element = <$field as $crate::Field>::Element;
            const LANES: usize = <$field as $crate::Field>::LANES;

            #[export_name = "bench_element_size"]
            static ELEMENT_SIZE: usize = size_of::<Element>();
            #[export_name = "bench_lanes"]
            static LANE_COUNT: usize = LANES;

            #[no_mangle]
            extern "C" fn bench_init(setup: &BenchSetup) -> *const core::ffi::c_char {
                let canonical = <$field as $crate::Field>::CANONICAL;
                contract::label(c"canonical", if canonical { "yes" } else { "no" });
                contract::label(c"version", option_env!("FIELDBENCH_VERSION").unwrap_or(""));
                contract::label(c"options", option_env!("FIELDBENCH_OPTIONS").unwrap_or(""));
                if contract::start(setup) {
                    $($crate::export_part!(Curve, $curve);)?
                }
                core::ptr::null()
            }

            #[no_mangle]
            unsafe extern "C" fn bench_decode(r: &mut Element, bytes: *const u8) {
                let bytes = from_raw_parts(bytes, LANES * contract::element_bytes());
                <$field as $crate::Field>::decode(r, bytes)
            }

            #[no_mangle]
            unsafe extern "C" fn bench_encode(bytes: *mut u8, a: &Element) {
                let bytes = from_raw_parts_mut(bytes, LANES * contract::element_bytes());
                <$field as $crate::Field>::encode(bytes, a)
            }

            $crate::export_call!(bench_add(a, b), Element, <$field as $crate::Field>::add);
            $crate::export_call!(bench_sub(a, b), Element, <$field as $crate::Field>::sub);
            $crate::export_call!(bench_mul(a, b), Element, <$field as $crate::Field>::mul);
            $crate::export_call!(bench_sqr(a), Element, <$field as $crate::Field>::sqr);
            $crate::export_part!($field, [$($first $($further)*)?]);
        };
    };
}

/// Defines one operation whose result and operands have the same type.
#[doc(hidden)]
#[macro_export]
macro_rules! export_call {
    ($symbol:ident($($operand:ident),*), $value:ty, $function:expr) => {
        #[no_mangle]
        extern "C" fn $symbol(r: &mut $value, $($operand: &$value),*) {
            $function(r, $($operand),*)
        }
    };
}

/// Defines the symbols of one trait, or of a list of them. For a curve it also makes the table.
#[doc(hidden)]
#[macro_export]
macro_rules! export_part {
    (Inverse, $field:ty) => {
        $crate::export_call!(bench_inv(a), Element, <$field as $crate::Inverse>::inv);
        $crate::export_call!(bench_div(a, b), Element, <$field as $crate::Inverse>::div);
    };
    (BatchInverse, $field:ty) => {
        #[no_mangle]
        unsafe extern "C" fn bench_inv_batch(r: *mut Element, a: *const Element, n: usize) {
            <$field as $crate::BatchInverse>::inv_batch(
                from_raw_parts_mut(r, n),
                from_raw_parts(a, n),
            )
        }
    };
    (SquareRoot, $field:ty) => {
        $crate::export_call!(bench_sqrt(a), Element, <$field as $crate::SquareRoot>::sqrt);
    };
    (DotProduct, $field:ty) => {
        #[no_mangle]
        unsafe extern "C" fn bench_dot(
            r: &mut Element,
            a: *const Element,
            b: *const Element,
            n: usize,
        ) {
            <$field as $crate::DotProduct>::dot(r, from_raw_parts(a, n), from_raw_parts(b, n))
        }
    };
    (Curve, $curve:ty) => {
        type Point = <$curve as $crate::Curve>::Point;

        #[export_name = "bench_point_size"]
        static POINT_SIZE: usize = size_of::<Point>();
        static mut TABLE: Option<<$curve as $crate::Curve>::BaseTable> = None;

        #[no_mangle]
        unsafe extern "C" fn bench_point_decode(r: &mut Point, bytes: *const u8) {
            let size = contract::element_bytes();
            let bytes = from_raw_parts(bytes, 1 + 2 * size);
            let coordinates = (bytes[0] != 0).then(|| bytes[1..].split_at(size));
            <$curve as $crate::Curve>::decode(r, coordinates)
        }

        #[no_mangle]
        unsafe extern "C" fn bench_point_encode(bytes: *mut u8, p: &Point) {
            let size = contract::element_bytes();
            let bytes = from_raw_parts_mut(bytes, 1 + 2 * size);
            bytes.fill(0);
            let (x, y) = bytes[1..].split_at_mut(size);
            bytes[0] = <$curve as $crate::Curve>::encode(x, y, p).into();
        }

        #[no_mangle]
        unsafe extern "C" fn bench_pmul(r: &mut Point, p: &Point, k: *const u8) {
            <$curve as $crate::Curve>::mul(r, p, from_raw_parts(k, contract::scalar_bytes()))
        }

        #[no_mangle]
        unsafe extern "C" fn bench_pmul_base(r: &mut Point, k: *const u8) {
            let table = &raw const TABLE;
            let table = (*table).as_ref().expect("bench_init makes the table");
            let k = from_raw_parts(k, contract::scalar_bytes());
            <$curve as $crate::Curve>::mul_base(r, table, k)
        }

        $crate::export_call!(bench_padd(p, q), Point, <$curve as $crate::Curve>::add);
        $crate::export_call!(bench_pdbl(p), Point, <$curve as $crate::Curve>::double);

        let table = Some(<$curve as $crate::Curve>::base_table());
        unsafe { TABLE = table };
    };
    ($field:ty, [$($part:ident)*]) => {
        $($crate::export_part!($part, $field);)*
    };
}

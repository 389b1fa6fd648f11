//! The declarations of `fieldbench.h`, and the sizes that turn its pointers into slices.

use core::ffi::{c_char, c_int, CStr};
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};

#[repr(C)]
struct BenchNumber {
    bytes: *const u8,
    size: usize,
    hex: *const c_char,
}

/// The start of `bench_field`. Like the next two, it is only ever read through a pointer.
#[repr(C)]
struct BenchField {
    name: *const c_char,
    family: c_int,
    bits: usize,
    bytes: usize,
}

#[repr(C)]
struct BenchCurve {
    name: *const c_char,
    form: c_int,
    numbers: [BenchNumber; 6],
    point_bytes: usize,
    scalar_bits: usize,
    scalar_bytes: usize,
}

#[repr(C)]
pub struct BenchSetup {
    field: &'static BenchField,
    curve: Option<&'static BenchCurve>,
}

extern "C" {
    fn bench_label(key: *const c_char, value: *const c_char);
}

static ELEMENT_BYTES: AtomicUsize = AtomicUsize::new(0);
static POINT_BYTES: AtomicUsize = AtomicUsize::new(0);
static SCALAR_BYTES: AtomicUsize = AtomicUsize::new(0);

/// Returns whether a curve is measured, after noting the sizes of the encodings.
pub fn start(setup: &BenchSetup) -> bool {
    ELEMENT_BYTES.store(setup.field.bytes, Relaxed);
    POINT_BYTES.store(setup.curve.map_or(0, |curve| curve.point_bytes), Relaxed);
    SCALAR_BYTES.store(setup.curve.map_or(0, |curve| curve.scalar_bytes), Relaxed);
    setup.curve.is_some()
}

#[inline]
pub fn element_bytes() -> usize {
    ELEMENT_BYTES.load(Relaxed)
}

#[inline]
pub fn point_bytes() -> usize {
    POINT_BYTES.load(Relaxed)
}

#[inline]
pub fn scalar_bytes() -> usize {
    SCALAR_BYTES.load(Relaxed)
}

/// Sets a label, whose value is cut to 255 bytes.
pub fn label(key: &CStr, value: &str) {
    let mut terminated = [0u8; 256];
    let size = value.len().min(terminated.len() - 1);
    terminated[..size].copy_from_slice(&value.as_bytes()[..size]);
    // Safety: both strings end with a zero byte, and the worker copies them.
    unsafe { bench_label(key.as_ptr(), terminated.as_ptr().cast()) }
}

#[cfg(feature = "panic-handler")]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    extern "C" {
        fn bench_fail(reason: *const c_char) -> !;
    }
    // Safety: the string ends with a zero byte.
    unsafe { bench_fail(c"the Rust code panicked".as_ptr()) }
}

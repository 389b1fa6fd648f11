//! The part of `fieldbench.h` that this adapter uses.

use core::ffi::{c_char, c_int, CStr};

/// The start of `bench_field`. It is only ever read through a pointer.
#[repr(C)]
pub struct BenchField {
    pub name: *const c_char,
    pub family: c_int,
    pub bits: usize,
    pub bytes: usize,
}

#[repr(C)]
pub struct BenchSetup {
    pub field: *const BenchField,
    pub curve: *const u8,
    pub element_size: usize,
    pub wide_size: usize,
    pub point_size: usize,
    pub lanes: usize,
}

extern "C" {
    fn bench_label(key: *const c_char, value: *const c_char);
    fn bench_fail(reason: *const c_char) -> !;
}

/// Sets a label. The value must end with a zero byte.
pub fn label(key: &CStr, value: &str) {
    assert!(value.ends_with('\0'));
    unsafe { bench_label(key.as_ptr(), value.as_ptr().cast()) }
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    unsafe { bench_fail(c"the Rust code panicked".as_ptr()) }
}

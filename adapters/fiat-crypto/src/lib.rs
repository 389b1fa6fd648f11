//! fiat-crypto behind `fieldbench.h`, and an example of an implementation in Rust: a static
//! library that exports the `bench_*` functions with the C calling convention.
//!
//! One build serves every field, so each operation is reached through one indirect jump.
//!
//! Safety: the worker has one thread, calls `bench_init` first, and passes pointers to values of
//! the size that it was told.
#![no_std]

mod contract;
mod fields;

use contract::{label, BenchSetup};
use core::ffi::{c_char, CStr};
use fields::{Field, FIELDS};

static mut FIELD: Field = FIELDS[0];

#[no_mangle]
unsafe extern "C" fn bench_init(setup: &mut BenchSetup) -> *const c_char {
    label(c"version", concat!(env!("FIAT_VERSION"), "\0"));
    label(c"options", concat!(env!("FIAT_OPTIONS"), "\0"));
    let name = CStr::from_ptr((*setup.field).name);
    let Some(field) = FIELDS.iter().find(|field| field.name == name) else {
        return c"the fiat-crypto crate has no code for this field".as_ptr();
    };
    label(c"canonical", if field.canonical { "yes\0" } else { "no\0" });
    setup.element_size = field.element_size;
    FIELD = *field;
    core::ptr::null()
}

#[no_mangle]
unsafe extern "C" fn bench_decode(r: *mut u8, bytes: *const u8) {
    (FIELD.decode)(r, bytes)
}

#[no_mangle]
unsafe extern "C" fn bench_encode(bytes: *mut u8, a: *const u8) {
    (FIELD.encode)(bytes, a)
}

#[no_mangle]
unsafe extern "C" fn bench_add(r: *mut u8, a: *const u8, b: *const u8) {
    (FIELD.add)(r, a, b)
}

#[no_mangle]
unsafe extern "C" fn bench_sub(r: *mut u8, a: *const u8, b: *const u8) {
    (FIELD.sub)(r, a, b)
}

#[no_mangle]
unsafe extern "C" fn bench_mul(r: *mut u8, a: *const u8, b: *const u8) {
    (FIELD.mul)(r, a, b)
}

#[no_mangle]
unsafe extern "C" fn bench_sqr(r: *mut u8, a: *const u8) {
    (FIELD.sqr)(r, a)
}

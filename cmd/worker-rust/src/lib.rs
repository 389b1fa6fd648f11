//! `fieldbench.h` for Rust. Write a few functions and name them in [`offer!`] or, for generic code,
//! implement [`Field`] and any of the other traits and name them in [`export!`]. The result is a
//! static library, which fieldbench links with its own timing loops.
//!
//! Bytes are big-endian, as the header describes them. An output never aliases an input.
#![no_std]

#[doc(hidden)]
pub mod contract;
mod export;
#[doc(hidden)]
pub mod offer;

/// A field, in any representation.
pub trait Field {
    type Element;

    /// The values in an element. `decode` and `encode` take that many encodings in a row.
    const LANES: usize = 1;

    /// Whether an element is fully reduced after each operation.
    const CANONICAL: bool;

    fn decode(r: &mut Self::Element, bytes: &[u8]);
    fn encode(bytes: &mut [u8], a: &Self::Element);
    fn add(r: &mut Self::Element, a: &Self::Element, b: &Self::Element);
    fn sub(r: &mut Self::Element, a: &Self::Element, b: &Self::Element);
    fn mul(r: &mut Self::Element, a: &Self::Element, b: &Self::Element);
    fn sqr(r: &mut Self::Element, a: &Self::Element);
}

/// The divisor is never zero.
pub trait Inverse: Field {
    fn inv(r: &mut Self::Element, a: &Self::Element);
    fn div(r: &mut Self::Element, a: &Self::Element, b: &Self::Element);
}

/// The slices have the same length, from 1 to 64, and no operand is zero.
pub trait BatchInverse: Field {
    fn inv_batch(r: &mut [Self::Element], a: &[Self::Element]);
}

/// The operand is a square, and either root passes.
pub trait SquareRoot: Field {
    fn sqrt(r: &mut Self::Element, a: &Self::Element);
}

/// The number of terms in a dot product that is timed.
pub const TIMED_TERMS: usize = 4;

/// The slices have the same length, from 1 to 64.
pub trait DotProduct: Field {
    fn dot(r: &mut Self::Element, a: &[Self::Element], b: &[Self::Element]);
}

/// An elliptic curve, in any coordinates.
pub trait Curve {
    type Point;

    /// What `mul_base` may compute beforehand, outside the time.
    type BaseTable;

    fn base_table() -> Self::BaseTable;

    /// `coordinates` holds x and y, or nothing for infinity.
    fn decode(r: &mut Self::Point, coordinates: Option<(&[u8], &[u8])>);

    /// Returns whether the point is finite, and only then writes x and y.
    fn encode(x: &mut [u8], y: &mut [u8], p: &Self::Point) -> bool;

    fn add(r: &mut Self::Point, p: &Self::Point, q: &Self::Point);
    fn double(r: &mut Self::Point, p: &Self::Point);

    /// Sets r to kp, made affine.
    fn mul(r: &mut Self::Point, p: &Self::Point, k: &[u8]);

    /// Sets r to k times the base point, made affine.
    fn mul_base(r: &mut Self::Point, table: &Self::BaseTable, k: &[u8]);
}

/// Returns the bytes in the opposite order, for libraries that are little-endian.
///
/// # Panics
/// If there are not N of them.
pub fn reversed<const N: usize>(bytes: &[u8]) -> [u8; N] {
    let mut result = [0; N];
    result.copy_from_slice(bytes);
    result.reverse();
    result
}

//! Matrices and SIMD. Every safe function here is sound; mapping a file cannot be, and is `unsafe`.
//!
//! All kernels but one are written once, over `pulp`'s vector types, and the widest instruction set that the
//! processor has (AVX-512, AVX2, NEON or none) is chosen at run time.
#![allow(unsafe_code)]

mod exp;
mod halves;
mod isa;
mod logistic;
mod mapped;
mod matrix;
mod negative;
mod nibbles;
mod product;
mod relaxed;
mod shared;
mod vector;

pub use halves::widen;
pub use isa::{Isa, prefetch_slice, vectorised};
pub use logistic::{Target, logistic_step};
pub use mapped::MappedFile;
pub use matrix::{Matrix, padded};
pub use negative::{Contrast, negative_step};
pub use nibbles::{NIBBLE_BLOCK, nibble_products, pack_nibbles};
pub use product::{View, multiply};
pub use shared::{SharedMatrix, SharedRow, add_to_rows, sum_rows};
pub use vector::{add_scaled, cosines_with, dot, normalise, scale, softmax, weighted_sum};

#[cfg(test)]
mod tests;

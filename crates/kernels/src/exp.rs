//! An exponential with no branch or call, so that the compiler vectorises a loop over it.

use std::f32::consts::{LN_2, LOG2_E};

/// e to the power `x`, within about five parts in a million. `x` is clamped to ±80.
#[inline(always)]
pub(crate) fn exp(x: f32) -> f32 {
    // Adding this leaves the nearest integer in the low bits of the mantissa.
    const ROUND: f32 = 12_582_912.0;
    let x = x.clamp(-80.0, 80.0);
    let shifted = x * LOG2_E + ROUND;
    let rest = x - (shifted - ROUND) * LN_2;
    let tail = 1.0 / 6.0 + rest * (1.0 / 24.0 + rest * (1.0 / 120.0));
    let series = 1.0 + rest * (1.0 + rest * (0.5 + rest * tail));
    series * f32::from_bits(shifted.to_bits().wrapping_add(127) << 23)
}

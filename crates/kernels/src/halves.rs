//! Half-precision numbers.

use crate::isa::vectorised;

/// Sets `out` to the finite half-precision numbers that have these `bits`.
pub fn widen(bits: &[u16], out: &mut [f32]) {
    /// What takes an exponent from one bias to the other, and 2⁻¹⁴, the least normal half.
    const BIAS: u32 = (127 - 15) << 23;
    const LEAST_NORMAL: u32 = BIAS + (1 << 23);
    assert_eq!(bits.len(), out.len());
    vectorised(
        #[inline(always)]
        || {
            for (out, &bits) in out.iter_mut().zip(bits) {
                let size = u32::from(bits & 0x7fff) << 13;
                let subnormal = f32::from_bits(size + LEAST_NORMAL) - f32::from_bits(LEAST_NORMAL);
                let size = if size < 1 << 23 { subnormal.to_bits() } else { size + BIAS };
                *out = f32::from_bits(size | u32::from(bits & 0x8000) << 16);
            }
        },
    );
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Isa;

    #[test]
    fn every_finite_half_keeps_its_value_on_every_instruction_set() {
        let bits: Vec<u16> = (0..=u16::MAX).filter(|bits| bits & 0x7c00 != 0x7c00).collect();
        let value = |&bits: &u16| {
            let exponent = i32::from(bits >> 10 & 31);
            let digits = f32::from(bits & 1023) + if exponent > 0 { 1024.0 } else { 0.0 };
            digits * 2.0_f32.powi(exponent.max(1) - 25) * if bits >> 15 == 1 { -1.0 } else { 1.0 }
        };
        for isa in Isa::available() {
            let mut values = vec![f32::NAN; bits.len()];
            isa.force(|| widen(&bits, &mut values));
            assert!(values == Vec::from_iter(bits.iter().map(value)), "{}", isa.name());
        }
    }
}

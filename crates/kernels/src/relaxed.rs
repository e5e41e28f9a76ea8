//! Loads and stores of SIMD vectors that other threads may be using.
//!
//! A plain access that races is undefined behaviour, and Rust has no atomic vectors. So each access is one instruction
//! of inline assembly, which the compiler must take as relaxed atomic accesses to the vector's bytes. A vector may come
//! back torn between two stores, and any bytes are valid floats.

use std::sync::atomic::{AtomicU32, Ordering};

use bytemuck::{Zeroable, cast};
use pulp::Simd;

/// The vector at `row[at]`.
///
/// # Safety
/// It must be in bounds and aligned, and meanwhile be reached only through this module. `S` must come from `dispatch`.
#[inline(always)]
pub(crate) unsafe fn load<S: Simd>(row: *mut S::f32s, at: usize) -> S::f32s {
    let offset = at * size_of::<S::f32s>();
    // SAFETY: the caller's promise. `dispatch` gives vectors of a width only where the processor has them.
    unsafe {
        match size_of::<S::f32s>() {
            #[cfg(target_arch = "x86_64")]
            64 => cast(avx512::load(row.cast(), offset)),
            #[cfg(target_arch = "x86_64")]
            32 => cast(avx::load(row.cast(), offset)),
            #[cfg(target_arch = "aarch64")]
            16 => cast(neon::load(row.cast(), offset)),
            _ => {
                let mut vector = S::f32s::zeroed();
                for (lane, bits) in bytemuck::cast_slice_mut(std::slice::from_mut(&mut vector)).iter_mut().enumerate() {
                    *bits = AtomicU32::from_ptr(row.byte_add(offset).cast::<u32>().add(lane)).load(Ordering::Relaxed);
                }
                vector
            }
        }
    }
}

/// `row[at] = vector`.
///
/// # Safety
/// As for [`load`].
#[inline(always)]
pub(crate) unsafe fn store<S: Simd>(row: *mut S::f32s, at: usize, vector: S::f32s) {
    let offset = at * size_of::<S::f32s>();
    // SAFETY: as in `load`.
    unsafe {
        match size_of::<S::f32s>() {
            #[cfg(target_arch = "x86_64")]
            64 => avx512::store(row.cast(), offset, cast(vector)),
            #[cfg(target_arch = "x86_64")]
            32 => avx::store(row.cast(), offset, cast(vector)),
            #[cfg(target_arch = "aarch64")]
            16 => neon::store(row.cast(), offset, cast(vector)),
            _ => {
                for (lane, &bits) in bytemuck::cast_slice(&[vector]).iter().enumerate() {
                    AtomicU32::from_ptr(row.byte_add(offset).cast::<u32>().add(lane)).store(bits, Ordering::Relaxed);
                }
            }
        }
    }
}

macro_rules! instructions {
    ($name:ident, $arch:literal, $feature:literal, $vector:ty, $class:ident, $load:literal, $store:literal) => {
        #[cfg(target_arch = $arch)]
        mod $name {
            use std::arch::asm;

            #[inline]
            #[target_feature(enable = $feature)]
            pub unsafe fn load(row: *mut u8, offset: usize) -> $vector {
                let vector;
                // SAFETY: the promise of the caller of `super::load`.
                unsafe {
                    asm!($load, out($class) vector, in(reg) row, in(reg) offset, options(nostack, preserves_flags));
                }
                vector
            }

            #[inline]
            #[target_feature(enable = $feature)]
            pub unsafe fn store(row: *mut u8, offset: usize, vector: $vector) {
                // SAFETY: the promise of the caller of `super::store`.
                unsafe {
                    asm!($store, in($class) vector, in(reg) row, in(reg) offset, options(nostack, preserves_flags));
                }
            }
        }
    };
}

instructions! {
    avx512, "x86_64", "avx512f", std::arch::x86_64::__m512, zmm_reg, "vmovaps {0}, [{1} + {2}]", "vmovaps [{1} + {2}], {0}"
}
instructions! {
    avx, "x86_64", "avx", std::arch::x86_64::__m256, ymm_reg, "vmovaps {0}, [{1} + {2}]", "vmovaps [{1} + {2}], {0}"
}
instructions! {
    neon, "aarch64", "neon", std::arch::aarch64::float32x4_t, vreg, "ldr {0:q}, [{1}, {2}]", "str {0:q}, [{1}, {2}]"
}

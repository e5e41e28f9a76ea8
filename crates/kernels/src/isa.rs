//! The choice of instruction set.

use pulp::{Arch, WithSimd};

/// An instruction set that this processor has.
#[derive(Clone, Copy, Debug)]
pub struct Isa(Arch);

#[cfg(test)]
thread_local!(static FORCED: std::cell::Cell<Option<Isa>> = const { std::cell::Cell::new(None) });

impl Isa {
    /// The widest one, which every kernel uses.
    #[inline(always)]
    pub fn best() -> Self {
        #[cfg(test)]
        if let Some(forced) = FORCED.get() {
            return forced;
        }
        Isa(Arch::new())
    }

    /// Its everyday name.
    pub fn name(self) -> &'static str {
        match self.0 {
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Arch::V4(_) => "AVX-512",
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Arch::V3(_) => "AVX2",
            #[cfg(target_arch = "aarch64")]
            Arch::Neon(_) => "NEON",
            _ => "scalar",
        }
    }

    /// Its AVX2 instructions, if it has them.
    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    pub(crate) fn avx2(self) -> Option<pulp::x86::V3> {
        match self.0 {
            Arch::V4(simd) => Some(*simd),
            Arch::V3(simd) => Some(simd),
            _ => None,
        }
    }

    /// Every one that this processor has, scalar first.
    #[cfg(test)]
    pub(crate) fn available() -> Vec<Self> {
        let mut all = vec![Arch::Scalar];
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        all.extend(pulp::x86::V3::try_new().map(Arch::V3).into_iter().chain(pulp::x86::V4::try_new().map(Arch::V4)));
        #[cfg(target_arch = "aarch64")]
        all.extend(pulp::aarch64::Neon::try_new().map(Arch::Neon));
        all.into_iter().map(Isa).collect()
    }

    /// Runs `work` with every kernel on this instruction set.
    #[cfg(test)]
    pub(crate) fn force<T>(self, work: impl FnOnce() -> T) -> T {
        FORCED.set(Some(self));
        let result = work();
        FORCED.set(None);
        result
    }
}

#[inline(always)]
pub(crate) fn dispatch<Kernel: WithSimd>(kernel: Kernel) -> Kernel::Output {
    Isa::best().0.dispatch(kernel)
}

/// Runs `work`, compiled for the widest instruction set. It and all that it calls must be `#[inline(always)]`.
///
/// Asking for `FnOnce` matters: any other closure is called through a shim, which may not be inlined.
#[inline(always)]
pub fn vectorised<T>(work: impl FnOnce() -> T) -> T {
    dispatch(work)
}

/// Asks for `values` to be brought into the cache, and does not wait for them.
#[inline]
pub fn prefetch_slice<T>(values: &[T]) {
    prefetch(values.as_ptr().cast(), size_of_val(values).div_ceil(size_of::<f32>()));
}

/// Asks for the `floats` values at `start` to be brought into the cache. Any address is allowed.
#[inline(always)]
pub(crate) fn prefetch(start: *const f32, floats: usize) {
    for offset in (0..floats).step_by(crate::matrix::LINE) {
        let _line = start.wrapping_add(offset);
        #[cfg(target_arch = "x86_64")]
        // SAFETY: a prefetch is a hint that never faults, and every x86-64 processor has it.
        unsafe {
            std::arch::x86_64::_mm_prefetch(_line.cast(), std::arch::x86_64::_MM_HINT_T0);
        }
        #[cfg(target_arch = "aarch64")]
        // SAFETY: a prefetch is a hint that never faults.
        unsafe {
            std::arch::asm!("prfm pldl1keep, [{0}]", in(reg) _line, options(nostack, readonly, preserves_flags));
        }
    }
}

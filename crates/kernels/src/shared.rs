//! Lock-free access to one matrix from many threads (Hogwild: Niu et al., 2011).

use std::marker::PhantomData;

use pulp::{Simd, WithSimd};

use crate::Matrix;
use crate::isa::{dispatch, prefetch};
use crate::relaxed::{load, store};

/// A matrix that every thread reads and updates without locks.
///
/// Two threads that update a row at once may lose a part of one update, which stochastic gradient descent tolerates.
/// That is no data race: the matrix is borrowed exclusively, no `&` or `&mut` to a row exists meanwhile, and every
/// access to a row is a relaxed atomic one.
#[derive(Debug)]
pub struct SharedMatrix<'a> {
    start: *mut f32,
    rows: usize,
    width: usize,
    borrowed: PhantomData<&'a mut Matrix>,
}

// SAFETY: see the type's documentation.
unsafe impl Sync for SharedMatrix<'_> {}

impl<'a> SharedMatrix<'a> {
    /// Lends `matrix` to any number of threads.
    #[inline]
    pub fn new(matrix: &'a mut Matrix) -> Self {
        let rows = matrix.rows();
        let width = matrix.width();
        SharedMatrix { start: matrix.values_mut().as_mut_ptr(), rows, width, borrowed: PhantomData }
    }

    /// How many rows it has.
    #[inline]
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// All rows, while no thread is using them.
    pub fn values_mut(&mut self) -> &mut [f32] {
        // SAFETY: the matrix is borrowed exclusively, and every handle to a row borrows `self`, so none is left.
        unsafe { std::slice::from_raw_parts_mut(self.start, self.rows * self.width) }
    }

    /// A handle to one row.
    #[inline(always)]
    pub fn row(&self, row: usize) -> SharedRow<'_> {
        assert!(row < self.rows);
        SharedRow { start: self.start.wrapping_add(row * self.width), width: self.width as u32, borrowed: PhantomData }
    }

    /// Fills the start of `out` with `rows` as `vectors` aligned SIMD vectors each. Panics if they have another length.
    #[inline(always)]
    pub(crate) fn gather<S: Simd>(&self, rows: &[u32], vectors: usize, out: &mut [*mut S::f32s]) {
        let start = self.row(0).vectors::<S>(vectors);
        let count = self.rows;
        for (out, &row) in out.iter_mut().zip(rows) {
            assert!((row as usize) < count);
            *out = start.wrapping_add(row as usize * vectors);
        }
    }
}

/// One row of a [`SharedMatrix`].
#[derive(Clone, Copy, Debug)]
pub struct SharedRow<'a> {
    start: *mut f32,
    width: u32,
    borrowed: PhantomData<&'a mut Matrix>,
}

impl SharedRow<'_> {
    /// Starts to bring the row into the cache, for use a little later.
    #[inline(always)]
    pub fn prefetch(self) {
        prefetch(self.start, self.width as usize);
    }

    /// Its length, padding included.
    #[inline(always)]
    pub(crate) fn width(self) -> usize {
        self.width as usize
    }

    /// The row as `vectors` aligned SIMD vectors. Panics if it has another length.
    #[inline(always)]
    pub(crate) fn vectors<S: Simd>(self, vectors: usize) -> *mut S::f32s {
        assert!(self.width as usize * size_of::<f32>() == vectors * size_of::<S::f32s>(), "rows differ in length");
        self.start.cast()
    }
}

/// `out += weight * (the sum of rows)`. `out` has the rows' padded length.
pub fn sum_rows(out: &mut [f32], rows: &[SharedRow<'_>], weight: f32) {
    struct Kernel<'a, 'm>(&'a mut [f32], &'a [SharedRow<'m>], f32);
    impl WithSimd for Kernel<'_, '_> {
        type Output = ();
        #[inline(always)]
        fn with_simd<S: Simd>(self, simd: S) {
            let out = S::as_mut_simd_f32s(self.0).0;
            let weight = simd.splat_f32s(self.2);
            for row in self.1 {
                let row = row.vectors::<S>(out.len());
                for (i, sum) in out.iter_mut().enumerate() {
                    // SAFETY: `vectors` checked the row's length, and rows start on cache lines.
                    *sum = simd.mul_add_e_f32s(weight, unsafe { load::<S>(row, i) }, *sum);
                }
            }
        }
    }
    dispatch(Kernel(out, rows, weight));
}

/// `row += weight * step` for each of `rows`. `step` has the rows' padded length.
pub fn add_to_rows(rows: &[SharedRow<'_>], step: &[f32], weight: f32) {
    struct Kernel<'a, 'm>(&'a [SharedRow<'m>], &'a [f32], f32);
    impl WithSimd for Kernel<'_, '_> {
        type Output = ();
        #[inline(always)]
        fn with_simd<S: Simd>(self, simd: S) {
            let step = S::as_simd_f32s(self.1).0;
            let weight = simd.splat_f32s(self.2);
            for row in self.0 {
                let row = row.vectors::<S>(step.len());
                for (i, &step) in step.iter().enumerate() {
                    // SAFETY: `vectors` checked the row's length, and rows start on cache lines.
                    unsafe { store::<S>(row, i, simd.mul_add_e_f32s(weight, step, load::<S>(row, i))) };
                }
            }
        }
    }
    dispatch(Kernel(rows, step, weight));
}

//! Matrix products, on the calling thread, so that the result never depends on the number of threads.

/// A matrix seen in a slice.
#[derive(Clone, Copy, Debug)]
pub struct View<'a> {
    values: &'a [f32],
    rows: usize,
    columns: usize,
    row_stride: usize,
    column_stride: usize,
}

impl<'a> View<'a> {
    /// `values` as rows of `columns` values each.
    pub fn new(values: &'a [f32], columns: usize) -> Self {
        assert!(columns > 0 && values.len().is_multiple_of(columns));
        View { values, rows: values.len() / columns, columns, row_stride: columns, column_stride: 1 }
    }

    /// Its transpose.
    pub fn transposed(self) -> Self {
        let View { values, rows, columns, row_stride, column_stride } = self;
        View { values, rows: columns, columns: rows, row_stride: column_stride, column_stride: row_stride }
    }

    /// `count` of its rows, from `first` on.
    pub fn rows(self, first: usize, count: usize) -> Self {
        assert!(count > 0 && first < self.rows && count <= self.rows - first);
        View { values: &self.values[first * self.row_stride..], rows: count, ..self }
    }
}

/// `out = factor * left * right`, row after row.
pub fn multiply(out: &mut [f32], left: View<'_>, right: View<'_>, factor: f32) {
    assert!(left.columns == right.rows && Some(out.len()) == left.rows.checked_mul(right.columns));
    if out.is_empty() || left.columns == 0 {
        return out.fill(0.0);
    }
    // SAFETY: a view's constructors keep every element inside its slice, and the shapes were checked above.
    unsafe {
        gemm::gemm(
            left.rows,
            right.columns,
            left.columns,
            out.as_mut_ptr(),
            1,
            right.columns as isize,
            false,
            left.values.as_ptr(),
            left.column_stride as isize,
            left.row_stride as isize,
            right.values.as_ptr(),
            right.column_stride as isize,
            right.row_stride as isize,
            0.0,
            factor,
            false,
            false,
            false,
            gemm::Parallelism::None,
        );
    }
}

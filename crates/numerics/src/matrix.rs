//! The few operations on dense matrices that the rankers need, over nalgebra.
//!
//! Of nalgebra's routines only the matrix product is tuned to the cache and the CPU. So large factorisations and
//! triangular systems are split into blocks here, which turns most of their work into products.

use nalgebra::{DMatrix, DMatrixView, DMatrixViewMut};

/// A growing matrix reserves room for up to this many more rows and columns.
const GROWTH_STEP: usize = 128;
/// A triangular matrix with at most this many rows is not split.
const SMALLEST_BLOCK: usize = 16;
/// A product transposes this many columns at a time, which bounds the size of the copy.
const TRANSPOSED_COLUMNS: usize = 256;

/// A matrix whose columns are contiguous.
#[derive(Clone, Debug)]
pub struct Matrix {
    /// The matrix is its top left corner, and the rest is zero.
    storage: DMatrix<f64>,
    shape: (usize, usize),
}

impl Matrix {
    fn new(storage: DMatrix<f64>) -> Self {
        Self { shape: storage.shape(), storage }
    }

    fn view(&self) -> DMatrixView<'_, f64> {
        self.storage.view((0, 0), self.shape)
    }

    fn view_mut(&mut self) -> DMatrixViewMut<'_, f64> {
        self.storage.view_mut((0, 0), self.shape)
    }

    /// A matrix of zeros.
    pub fn zeros(rows: usize, columns: usize) -> Self {
        Self::new(DMatrix::zeros(rows, columns))
    }

    /// The matrix with the given columns, each of `rows` entries.
    pub fn from_columns(
        rows: usize,
        columns: impl ExactSizeIterator<Item = impl AsRef<[f64]>>,
    ) -> Self {
        let mut matrix = Self::zeros(rows, columns.len());
        for (index, column) in columns.enumerate() {
            matrix.column_mut(index).copy_from_slice(column.as_ref());
        }
        matrix
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.shape.0
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.shape.1
    }

    /// One column.
    pub fn column(&self, index: usize) -> &[f64] {
        &self.storage.as_slice()[index * self.storage.nrows()..][..self.shape.0]
    }

    pub(crate) fn column_mut(&mut self, index: usize) -> &mut [f64] {
        let start = index * self.storage.nrows();
        &mut self.storage.as_mut_slice()[start..][..self.shape.0]
    }

    /// A copy of one row.
    pub fn row(&self, index: usize) -> Vec<f64> {
        self.view().row(index).iter().copied().collect()
    }

    /// Adds `factor` times `vector` to a column.
    pub fn add_to_column(&mut self, index: usize, factor: f64, vector: &[f64]) {
        std::iter::zip(self.column_mut(index), vector)
            .for_each(|(entry, value)| *entry += factor * value);
    }

    /// Pads the matrix with zeros.
    pub(crate) fn grow(&mut self, rows: usize, columns: usize) {
        if rows > self.storage.nrows() || columns > self.storage.ncols() {
            let [rows, columns] = [rows, columns].map(|it| it.next_multiple_of(GROWTH_STEP));
            self.storage.resize_mut(rows, columns, 0.0);
        }
        self.shape = (rows, columns);
    }

    /// `selfᵀ · other`.
    pub(crate) fn transposed_times(&self, other: &Self) -> Self {
        Self::new(self.view().tr_mul(&other.view()))
    }

    /// `self · otherᵀ`.
    pub fn times_transposed(&self, other: &Self) -> Self {
        let mut product = DMatrix::zeros(self.rows(), other.rows());
        for start in (0..self.columns()).step_by(TRANSPOSED_COLUMNS) {
            let count = TRANSPOSED_COLUMNS.min(self.columns() - start);
            let transposed = other.view().columns(start, count).transpose();
            product.gemm(1.0, &self.view().columns(start, count), &transposed, 1.0);
        }
        Self::new(product)
    }
}

/// The lower triangular factor L of a positive definite matrix L Lᵀ. Entries above the diagonal are never read.
#[derive(Clone, Debug)]
pub struct Cholesky(Matrix);

impl Cholesky {
    /// Factorises a positive semidefinite matrix of finite numbers, with a positive `ridge` added to its diagonal.
    pub fn new(mut matrix: Matrix, ridge: f64) -> Self {
        (0..matrix.rows()).for_each(|index| matrix.column_mut(index)[index] += ridge);
        factorise(matrix.view_mut(), ridge);
        Self(matrix)
    }

    /// Replaces `matrix` by `L⁻¹ · matrix`.
    pub fn solve_lower(&self, matrix: &mut Matrix) {
        solve_lower(self.0.view(), matrix.view_mut());
    }

    /// Replaces `matrix` by `(L Lᵀ)⁻¹ · matrix`.
    pub(crate) fn solve(&self, matrix: &mut Matrix) {
        self.solve_lower(matrix);
        self.0.view().tr_solve_lower_triangular_unchecked_mut(&mut matrix.view_mut());
    }

    /// Gives L one more row, which ends with its diagonal entry.
    pub fn push_row(&mut self, row: &[f64]) {
        self.0.grow(row.len(), row.len());
        self.0.view_mut().row_mut(row.len() - 1).copy_from_slice(row);
    }

    /// Adds `weight · vector · vectorᵀ` to the factorised matrix, in quadratic time. The weight is not negative.
    pub(crate) fn add_outer(&mut self, weight: f64, mut vector: Vec<f64>) {
        // nalgebra's own update needs a matrix without spare room, so this applies the Givens rotations itself.
        vector.iter_mut().for_each(|value| *value *= weight.sqrt());
        for index in 0..vector.len() {
            let (column, rest) = (&mut self.0.column_mut(index)[index..], &mut vector[index..]);
            let length = column[0].hypot(rest[0]);
            let (cosine, sine) = (column[0] / length, rest[0] / length);
            for (entry, value) in column.iter_mut().zip(rest) {
                (*entry, *value) =
                    (cosine * *entry + sine * *value, cosine * *value - sine * *entry);
            }
        }
    }
}

fn factorise(mut matrix: DMatrixViewMut<f64>, ridge: f64) {
    let half = matrix.nrows() / 2;
    if matrix.nrows() <= SMALLEST_BLOCK {
        // No true pivot is below the ridge, so the substitute replaces only rounding errors.
        let factor = nalgebra::Cholesky::new_with_substitute(matrix.clone_owned(), ridge);
        return matrix.copy_from(factor.expect("the ridge is positive").l_dirty());
    }
    factorise(matrix.view_range_mut(..half, ..half), ridge);
    let mut above = matrix.view_range(half.., ..half).transpose();
    solve_lower(matrix.view_range(..half, ..half), above.as_view_mut());
    let below = above.transpose();
    matrix.view_range_mut(half.., ..half).copy_from(&below);
    matrix.view_range_mut(half.., half..).gemm(-1.0, &below, &above, 1.0);
    factorise(matrix.view_range_mut(half.., half..), ridge);
}

fn solve_lower(factor: DMatrixView<f64>, mut matrix: DMatrixViewMut<f64>) {
    let half = factor.nrows() / 2;
    if factor.nrows() <= SMALLEST_BLOCK {
        return factor.solve_lower_triangular_unchecked_mut(&mut matrix);
    }
    let (mut top, mut bottom) = matrix.rows_range_pair_mut(..half, half..);
    solve_lower(factor.view_range(..half, ..half), top.as_view_mut());
    bottom.gemm(-1.0, &factor.view_range(half.., ..half), &top, 1.0);
    solve_lower(factor.view_range(half.., half..), bottom);
}

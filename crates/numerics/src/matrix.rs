//! The few operations on dense matrices that the rankers need, over faer.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::{factor, update};
use faer::linalg::{matmul, triangular_solve};
use faer::{Accum, Mat, MatRef, Par};

/// A growing matrix reserves room for up to this many more rows and columns.
const GROWTH_STEP: usize = 128;

/// A matrix whose columns are contiguous.
#[derive(Clone, Debug)]
pub struct Matrix(Mat<f64>);

impl Matrix {
    /// A matrix of zeros.
    pub fn zeros(rows: usize, columns: usize) -> Self {
        Self(Mat::zeros(rows, columns))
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
        self.0.nrows()
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.0.ncols()
    }

    /// One column.
    pub fn column(&self, index: usize) -> &[f64] {
        self.0.col_as_slice(index)
    }

    /// One column, to be changed.
    pub fn column_mut(&mut self, index: usize) -> &mut [f64] {
        self.0.col_as_slice_mut(index)
    }

    /// A copy of one row.
    pub fn row(&self, index: usize) -> Vec<f64> {
        self.0.row(index).iter().copied().collect()
    }

    /// Adds `factor` times `vector` to a column.
    pub fn add_to_column(&mut self, index: usize, factor: f64, vector: &[f64]) {
        std::iter::zip(self.column_mut(index), vector)
            .for_each(|(entry, value)| *entry += factor * value);
    }

    /// Pads the matrix with zeros.
    pub(crate) fn grow(&mut self, rows: usize, columns: usize) {
        self.0.reserve(rows.next_multiple_of(GROWTH_STEP), columns.next_multiple_of(GROWTH_STEP));
        self.0.resize_with(rows, columns, |_, _| 0.0);
    }

    /// `selfᵀ · other`.
    pub fn transposed_times(&self, other: &Self) -> Self {
        product(self.0.transpose(), other.0.as_ref())
    }

    /// `self · otherᵀ`.
    pub fn times_transposed(&self, other: &Self) -> Self {
        product(self.0.as_ref(), other.0.transpose())
    }
}

fn product(left: MatRef<f64>, right: MatRef<f64>) -> Matrix {
    let mut result = Matrix::zeros(left.nrows(), right.ncols());
    matmul::matmul(result.0.as_mut(), Accum::Replace, left, right, 1.0, Par::Seq);
    result
}

/// The lower triangular factor L of a positive definite matrix L Lᵀ.
#[derive(Clone, Debug)]
pub struct Cholesky(Matrix);

impl Cholesky {
    /// Factorises a positive semidefinite matrix of finite numbers, with a positive `ridge` added to its diagonal.
    pub fn new(mut matrix: Matrix, ridge: f64) -> Self {
        (0..matrix.rows()).for_each(|index| matrix.column_mut(index)[index] += ridge);
        // No true pivot is below the ridge, so only rounding errors are lifted.
        let lift = factor::LltRegularization {
            dynamic_regularization_delta: ridge,
            dynamic_regularization_epsilon: ridge / 2.0,
        };
        let size =
            factor::cholesky_in_place_scratch::<f64>(matrix.rows(), Par::Seq, Default::default());
        let mut scratch = MemBuffer::new(size);
        factor::cholesky_in_place(
            matrix.0.as_mut(),
            lift,
            Par::Seq,
            MemStack::new(&mut scratch),
            Default::default(),
        )
        .expect("every pivot is positive");
        Self(matrix)
    }

    /// Replaces `matrix` by `L⁻¹ · matrix`.
    pub fn solve_lower(&self, matrix: &mut Matrix) {
        triangular_solve::solve_lower_triangular_in_place(
            self.0.0.as_ref(),
            matrix.0.as_mut(),
            Par::Seq,
        );
    }

    /// Replaces `matrix` by `(L Lᵀ)⁻¹ · matrix`.
    pub(crate) fn solve(&self, matrix: &mut Matrix) {
        self.solve_lower(matrix);
        triangular_solve::solve_upper_triangular_in_place(
            self.0.0.transpose(),
            matrix.0.as_mut(),
            Par::Seq,
        );
    }

    /// Gives L one more row, which ends with its diagonal entry.
    pub fn push_row(&mut self, row: &[f64]) {
        self.0.grow(row.len(), row.len());
        for (index, &entry) in row.iter().enumerate() {
            self.0.column_mut(index)[row.len() - 1] = entry;
        }
    }

    /// Adds `weight · vector · vectorᵀ` to the factorised matrix, in quadratic time. The weight is not negative.
    pub(crate) fn add_outer(&mut self, weight: f64, mut vector: Vec<f64>) {
        let length = vector.len();
        let vector = faer::MatMut::from_column_major_slice_mut(&mut vector, length, 1);
        let weight = &mut [weight];
        update::rank_r_update_clobber(
            self.0.0.as_mut(),
            vector,
            faer::ColMut::from_slice_mut(weight).as_diagonal_mut(),
        )
        .expect("the matrix stays positive definite");
    }
}

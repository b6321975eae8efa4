//! Regularised least squares for any number of outputs, with one factorisation for all of them.
//!
//! The columns of Φ are the examples' coordinates, so their kernel matrix is K = ΦᵀΦ. With L the Laplacian of a
//! relevance matrix, the coefficients of Multi-Output Ranking are A = (LK + λI)⁻¹ L Y. The prediction for a query
//! with coordinates φ is Aᵀ Φᵀφ, which equals
//!
//! ```text
//! Yᵀ w    with    w = L Φᵀ (Φ L Φᵀ + λI)⁻¹ φ
//! ```
//!
//! So a query needs only one weight for each example. The outputs Y never enter the model, may be sparse, and may
//! change. The factorised matrix is as large as the number of coordinates, however many examples there are.

use crate::matrix::{Cholesky, Matrix};

/// Which differences between examples the loss counts.
#[derive(Clone, Debug)]
pub enum Relevance {
    /// No differences: each example's own error counts, and L = I.
    Identity,
    /// The differences of all pairs. L is divided by the number of examples, so that λ keeps its meaning as they grow.
    AllPairs,
    /// Any relevance matrix. For each example, it lists earlier examples with weights that are not negative.
    Pairs(Vec<Vec<(usize, f64)>>),
}

impl Relevance {
    /// `matrix · L`.
    fn apply(&self, matrix: &Matrix) -> Matrix {
        let mut result = matrix.clone();
        match self {
            Self::Identity => {}
            Self::AllPairs => {
                let (sum, count) = (column_sum(matrix), matrix.columns());
                (0..count)
                    .for_each(|column| result.add_to_column(column, -1.0 / count as f64, &sum));
            }
            Self::Pairs(pairs) => {
                (0..matrix.columns()).for_each(|column| result.column_mut(column).fill(0.0));
                for (later, partners) in pairs.iter().enumerate() {
                    for &(earlier, weight) in partners {
                        let difference = difference(matrix.column(later), matrix.column(earlier));
                        result.add_to_column(later, weight, &difference);
                        result.add_to_column(earlier, -weight, &difference);
                    }
                }
            }
        }
        result
    }
}

fn column_sum(matrix: &Matrix) -> Vec<f64> {
    let mut sum = Matrix::zeros(matrix.rows(), 1);
    (0..matrix.columns()).for_each(|column| sum.add_to_column(0, 1.0, matrix.column(column)));
    sum.column(0).to_vec()
}

fn difference(first: &[f64], second: &[f64]) -> Vec<f64> {
    std::iter::zip(first, second).map(|(a, b)| a - b).collect()
}

/// A fitted model.
#[derive(Clone, Debug)]
pub struct Regression {
    examples: Matrix,
    sum_of_examples: Vec<f64>,
    relevance: Relevance,
    lambda: f64,
    factor: Cholesky,
}

impl Regression {
    /// Fits the columns of `examples`, with a positive `lambda`.
    pub fn fit(examples: Matrix, relevance: Relevance, lambda: f64) -> Self {
        let factor = Cholesky::new(relevance.apply(&examples).times_transposed(&examples), lambda);
        Self { sum_of_examples: column_sum(&examples), examples, relevance, lambda, factor }
    }

    /// For each of `lambdas`, the weights that a fitted model would give: a row for each column of `queries`.
    pub fn weights_by_lambda(
        examples: &Matrix,
        relevance: &Relevance,
        lambdas: &[f64],
        queries: &Matrix,
    ) -> Vec<Matrix> {
        let related = relevance.apply(examples);
        let scatter = related.times_transposed(examples);
        let weights = |&lambda: &f64| {
            let mut solved = queries.clone();
            Cholesky::new(scatter.clone(), lambda).solve(&mut solved);
            solved.transposed_times(&related)
        };
        lambdas.iter().map(weights).collect()
    }

    /// Adds an example by updating the factor. It may have more coordinates than the others, which get zeros there.
    /// `partners` is its entry for [`Relevance::Pairs`].
    pub fn push(&mut self, example: &[f64], partners: Vec<(usize, f64)>) {
        let count = self.examples.columns();
        for coordinate in self.examples.rows()..example.len() {
            self.factor.push_row(&[vec![0.0; coordinate], vec![self.lambda.sqrt()]].concat());
            self.sum_of_examples.push(0.0);
        }
        self.examples.grow(example.len(), count + 1);
        self.examples.column_mut(count).copy_from_slice(example);
        match &mut self.relevance {
            Relevance::Identity => self.factor.add_outer(1.0, example.to_vec()),
            Relevance::AllPairs if count == 0 => {}
            Relevance::AllPairs => {
                let mean: Vec<f64> =
                    self.sum_of_examples.iter().map(|sum| sum / count as f64).collect();
                self.factor
                    .add_outer(count as f64 / (count + 1) as f64, difference(example, &mean));
            }
            Relevance::Pairs(pairs) => {
                for &(partner, weight) in &partners {
                    self.factor
                        .add_outer(weight, difference(example, self.examples.column(partner)));
                }
                pairs.push(partners);
            }
        }
        std::iter::zip(&mut self.sum_of_examples, example).for_each(|(sum, value)| *sum += value);
    }

    /// The coordinates of an example.
    pub fn example(&self, index: usize) -> &[f64] {
        self.examples.column(index)
    }

    /// The weight of each example's outputs in the prediction for `query`, which has one column.
    ///
    /// The outputs of the `hidden` examples count as unknown, and get no weight. Unless the relevance is
    /// [`Relevance::Pairs`], that is the same as fitting without them.
    pub fn weights(&self, query: Matrix, hidden: &[usize]) -> Vec<f64> {
        let mut weights = self.plain_weights(query);
        // The loss at its minimum is YᵀQY. Minimising it over an unknown output is a step of Gaussian elimination.
        let mut rows: Vec<(usize, Vec<f64>)> =
            hidden.iter().map(|&example| (example, self.loss_row(example))).collect();
        while let Some((example, pivot_row)) = rows.pop() {
            for row in rows.iter_mut().map(|(_, row)| row).chain([&mut weights]) {
                // An example that is related to no other has no weight to pass on.
                if pivot_row[example] > f64::EPSILON {
                    let factor = row[example] / pivot_row[example];
                    row.iter_mut()
                        .zip(&pivot_row)
                        .for_each(|(entry, pivot)| *entry -= factor * pivot);
                }
                row[example] = 0.0;
            }
        }
        weights
    }

    fn plain_weights(&self, mut query: Matrix) -> Vec<f64> {
        self.factor.solve(&mut query);
        self.relevance.apply(&query.transposed_times(&self.examples)).row(0)
    }

    /// A row of Q = L - L Φᵀ (Φ L Φᵀ + λI)⁻¹ Φ L.
    fn loss_row(&self, example: usize) -> Vec<f64> {
        let mut unit = Matrix::zeros(1, self.examples.columns());
        unit.column_mut(example)[0] = 1.0;
        let related = self.relevance.apply(&unit).row(0);
        let mut query = Matrix::zeros(self.examples.rows(), 1);
        for (other, &weight) in related.iter().enumerate().filter(|&(_, &weight)| weight != 0.0) {
            query.add_to_column(0, weight, self.example(other));
        }
        difference(&related, &self.plain_weights(query))
    }
}

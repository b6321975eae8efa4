//! The Gaussian kernel k(x, y) = exp(-|x - y|² / 2σ²), as coordinates whose dot products are its values.
//!
//! With L Lᵀ the kernel matrix of some landmarks, the coordinates of x are L⁻¹ k(landmarks, x). A dot product is exact
//! if one of the two is a landmark, and otherwise it is Nyström's low-rank approximation.

use premisa_numerics::{Cholesky, Matrix};
use premisa_tptp::FormulaId;
use rustc_hash::FxHashMap;

use crate::library::index::FeatureIndex;

/// Added to the kernel's diagonal, since different goals can have the same features.
const JITTER: f64 = 1e-8;
/// Products of smaller kernel values would be subnormal numbers, on which arithmetic is slow.
const LEAST_EXPONENT: f64 = -100.0;

/// A sparse vector of features.
pub struct Vector(Vec<(u32, f64)>);

impl Vector {
    /// The plain counts of the features.
    pub fn counts(index: &FeatureIndex, formulas: &[FormulaId]) -> Self {
        Self(
            index
                .bag(formulas)
                .into_iter()
                .map(|(feature, count)| (feature, count.into()))
                .collect(),
        )
    }

    /// The IDF-weighted vector of unit length.
    pub fn weighted(index: &FeatureIndex, formulas: &[FormulaId]) -> Self {
        let weigh = |(feature, count): (u32, u16)| {
            (feature, f64::from(index.weight(feature)) * (1.0 + f64::from(count).ln()))
        };
        let mut vector = Self(index.bag(formulas).into_iter().map(weigh).collect());
        let length = vector.squared_length().sqrt();
        vector.0.iter_mut().for_each(|(_, value)| *value /= length);
        vector
    }

    fn squared_length(&self) -> f64 {
        self.0.iter().map(|(_, value)| value * value).sum()
    }
}

/// Vectors, indexed by feature.
#[derive(Default)]
pub struct Points {
    by_feature: FxHashMap<u32, Vec<(usize, f64)>>,
    squared_lengths: Vec<f64>,
}

impl Points {
    pub fn new<'a>(vectors: impl IntoIterator<Item = &'a Vector>) -> Self {
        let mut points = Self::default();
        vectors.into_iter().for_each(|vector| points.push(vector));
        points
    }

    fn len(&self) -> usize {
        self.squared_lengths.len()
    }

    fn push(&mut self, vector: &Vector) {
        let point = self.len();
        for &(feature, value) in &vector.0 {
            self.by_feature.entry(feature).or_default().push((point, value));
        }
        self.squared_lengths.push(vector.squared_length());
    }

    pub fn dot_products(&self, vector: &Vector) -> Vec<f64> {
        let mut products = vec![0.0; self.len()];
        for (feature, value) in &vector.0 {
            for &(point, other) in self.by_feature.get(feature).into_iter().flatten() {
                products[point] += value * other;
            }
        }
        products
    }

    pub fn squared_distances(&self, vector: &Vector) -> impl Iterator<Item = f64> {
        let own = vector.squared_length();
        let pairs = self.dot_products(vector).into_iter().zip(&self.squared_lengths);
        pairs.map(move |(product, other)| (own + other - 2.0 * product).max(0.0))
    }

    /// The kernel's values, with a row for each point and a column for each vector.
    fn kernel<'a>(&self, sigma: f64, vectors: impl ExactSizeIterator<Item = &'a Vector>) -> Matrix {
        let exponent = |squared_distance: f64| -squared_distance / (2.0 * sigma * sigma);
        let gaussian = |squared_distance| exponent(squared_distance).max(LEAST_EXPONENT).exp();
        let column = |vector| self.squared_distances(vector).map(gaussian).collect::<Vec<_>>();
        Matrix::from_columns(self.len(), vectors.map(column))
    }
}

/// Gives vectors their coordinates, one for each landmark.
pub struct Embedding {
    sigma: f64,
    landmarks: Points,
    factor: Cholesky,
}

impl Embedding {
    pub fn new<'a>(sigma: f64, vectors: impl ExactSizeIterator<Item = &'a Vector> + Clone) -> Self {
        let landmarks = Points::new(vectors.clone());
        let factor = Cholesky::new(landmarks.kernel(sigma, vectors), JITTER);
        Self { sigma, landmarks, factor }
    }

    /// A column for each vector.
    pub fn coordinates(&self, vectors: &[Vector]) -> Matrix {
        let mut columns = self.landmarks.kernel(self.sigma, vectors.iter());
        self.factor.solve_lower(&mut columns);
        columns
    }

    /// Makes `vector` a landmark and gives its coordinates. The new coordinate is zero for all earlier landmarks.
    pub fn add_landmark(&mut self, vector: Vector) -> Vec<f64> {
        let mut coordinates = self.coordinates(std::slice::from_ref(&vector)).column(0).to_vec();
        let explained: f64 = coordinates.iter().map(|value| value * value).sum();
        coordinates.push(((1.0 - explained).max(0.0) + JITTER).sqrt());
        self.factor.push_row(&coordinates);
        self.landmarks.push(&vector);
        coordinates
    }
}

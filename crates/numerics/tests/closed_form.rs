//! Compares the regression with the closed form of Multi-Output Ranking, solved naively.

use premisa_numerics::{Matrix, Regression, Relevance};

const LAMBDA: f64 = 0.3;
const QUERY: [f64; 4] = [0.4, -0.7, 0.2, 0.9];

/// Like the rows of a Cholesky factor, each has one more coordinate than the last, up to four.
fn example(index: usize) -> Vec<f64> {
    (0..4)
        .map(|row| if row <= index { ((7 * index + 3 * row * row + 1) as f64).sin() } else { 0.0 })
        .collect()
}

fn partners(index: usize) -> Vec<(usize, f64)> {
    (0..index)
        .filter(|earlier| !(earlier + index).is_multiple_of(3))
        .map(|earlier| (earlier, 0.5 + earlier as f64))
        .collect()
}

fn relevances(count: usize) -> [Relevance; 3] {
    [Relevance::Identity, Relevance::AllPairs, Relevance::Pairs((0..count).map(partners).collect())]
}

fn laplacian(relevance: &Relevance, count: usize, i: usize, j: usize) -> f64 {
    let weight = |a: usize, b: usize| match relevance {
        Relevance::Pairs(pairs) => {
            pairs[a.max(b)].iter().find(|pair| pair.0 == a.min(b)).map_or(0.0, |pair| pair.1)
        }
        _ => 1.0 / count as f64,
    };
    match relevance {
        Relevance::Identity => f64::from(i == j),
        _ if i == j => (0..count).filter(|&other| other != i).map(|other| weight(i, other)).sum(),
        _ => -weight(i, j),
    }
}

/// The predictions kᵀA, where A = (LK + λI)⁻¹ L Y and Y = I.
fn closed_form(indices: &[usize], relevance: &Relevance) -> Vec<f64> {
    let count = indices.len();
    let kernel = |i: usize, other: &[f64]| {
        example(indices[i]).iter().zip(other).map(|(a, b)| a * b).sum::<f64>()
    };
    let l = |i, j| laplacian(relevance, count, i, j);
    let left = |i, j| {
        (0..count).map(|k| l(i, k) * kernel(k, &example(indices[j]))).sum::<f64>()
            + LAMBDA * f64::from(i == j)
    };
    let mut rows: Vec<Vec<f64>> = (0..count)
        .map(|i| (0..count).map(|j| left(i, j)).chain((0..count).map(|j| l(i, j))).collect())
        .collect();
    for column in 0..count {
        rows[column..].sort_by(|a, b| b[column].abs().total_cmp(&a[column].abs()));
        let pivot: Vec<f64> =
            rows[column].iter().map(|entry| entry / rows[column][column]).collect();
        for row in &mut rows {
            *row =
                row.iter().zip(&pivot).map(|(entry, pivot)| entry - row[column] * pivot).collect();
        }
        rows[column] = pivot;
    }
    (0..count)
        .map(|output| (0..count).map(|i| kernel(i, &QUERY) * rows[i][count + output]).sum())
        .collect()
}

fn examples(count: usize, rows: usize) -> Matrix {
    Matrix::from_columns(rows, (0..count).map(|index| example(index)[..rows].to_vec()))
}

fn query() -> Matrix {
    Matrix::from_columns(4, [QUERY].iter())
}

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64]) {
    assert_eq!(found.len(), expected.len());
    assert!(
        found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-9),
        "{found:?} is not {expected:?}"
    );
}

#[test]
fn fitting_at_once_or_step_by_step_gives_the_closed_form() {
    for (all, first) in relevances(7).into_iter().zip(relevances(2)) {
        let expected = closed_form(&[0, 1, 2, 3, 4, 5, 6], &all);
        let by_lambda =
            Regression::weights_by_lambda(&examples(7, 4), &all, &[9.0, LAMBDA], &query());
        assert_close(&by_lambda[1].row(0), &expected);
        assert_close(
            &Regression::fit(examples(7, 4), all, LAMBDA).weights(query(), &[]),
            &expected,
        );

        let mut growing = Regression::fit(examples(2, 2), first, LAMBDA);
        (2..7).for_each(|index| growing.push(&example(index)[..4.min(index + 1)], partners(index)));
        assert_close(&growing.weights(query(), &[]), &expected);
    }
}

#[test]
fn hiding_examples_is_fitting_without_them() {
    for relevance in [Relevance::Identity, Relevance::AllPairs] {
        let mut expected = closed_form(&[0, 2, 3, 5, 6], &relevance);
        expected.insert(1, 0.0);
        expected.insert(4, 0.0);
        assert_close(
            &Regression::fit(examples(7, 4), relevance, LAMBDA).weights(query(), &[4, 1]),
            &expected,
        );
    }
}

#[test]
fn hiding_every_example_leaves_no_weight() {
    for relevance in relevances(3) {
        assert_close(
            &Regression::fit(examples(3, 4), relevance, LAMBDA).weights(query(), &[0, 1, 2]),
            &[0.0; 3],
        );
    }
}

/// The sizes are past those at which matrices are split into blocks, and at which growing ones are moved.
#[test]
fn a_large_model_satisfies_its_normal_equations() {
    const ROWS: usize = 141;
    const COUNT: usize = 300;
    let example = |index: usize| {
        Vec::from_iter((0..ROWS.min(index + 1)).map(|row| ((index * row + index) as f64).sin()))
    };
    let padded = |index| [example(index), vec![0.0; ROWS]].concat()[..ROWS].to_vec();
    let fit = |count: usize| {
        let rows = ROWS.min(count);
        let examples = Matrix::from_columns(rows, (0..count).map(|it| padded(it)[..rows].to_vec()));
        Regression::fit(examples, Relevance::Identity, LAMBDA)
    };
    let mut grown = fit(37);
    (37..COUNT).for_each(|index| grown.push(&example(index), Vec::new()));
    let (examples, query) = (Vec::from_iter((0..COUNT).map(padded)), example(COUNT));
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    for model in [fit(COUNT), grown] {
        // (K + λI) w = k
        let weights = model.weights(Matrix::from_columns(ROWS, [&query].iter()), &[]);
        let kernel_row = |of: &[f64]| Vec::from_iter(examples.iter().map(|it| dot(of, it)));
        let left =
            (0..COUNT).map(|it| dot(&kernel_row(&examples[it]), &weights) + LAMBDA * weights[it]);
        assert_close(&Vec::from_iter(left), &kernel_row(&query));
    }
}

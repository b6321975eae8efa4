use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use super::*;
use crate::trees::boosting::{Examples, Label, Schedule, fit};

fn random_rows(count: usize, random: &mut SmallRng) -> Vec<Row> {
    (0..count).map(|_| std::array::from_fn(|_| random.random())).collect()
}

fn outputs(forest: &Forest, rows: &[Row]) -> Vec<f32> {
    let mut log_odds = vec![0.0; rows.len()];
    forest.add_to(rows, &mut log_odds);
    log_odds
}

fn random_forest(random: &mut SmallRng) -> Forest {
    let mut tree = |_| Tree {
        tests: std::array::from_fn(|_| Test {
            input: random.random_range(0..WIDTH as u8),
            threshold: random.random(),
        }),
        leaves: std::array::from_fn(|_| random.random()),
    };
    Forest::new((0..11).map(&mut tree).collect())
}

#[test]
fn blocks_give_what_walking_each_tree_gives() {
    let mut random = SmallRng::seed_from_u64(1);
    let (forest, rows) = (random_forest(&mut random), random_rows(2 * BLOCK_ROWS + 5, &mut random));
    let walk = |tree: &Tree, row: &Row| {
        let turn = |leaf, test: &Test| {
            2 * leaf + usize::from(row[usize::from(test.input)] > test.threshold)
        };
        f32::from(tree.leaves[tree.tests.iter().fold(0, turn)]) * LEAF_UNIT
    };
    let expected =
        rows.iter().map(|row| forest.trees.iter().map(|tree| walk(tree, row)).sum::<f32>());
    assert_eq!(outputs(&forest, &rows), expected.collect::<Vec<_>>());
}

#[test]
fn a_forest_survives_writing_and_a_damaged_one_is_refused() {
    let forest = random_forest(&mut SmallRng::seed_from_u64(2));
    let mut bytes = Vec::new();
    forest.write(&mut bytes);
    assert_eq!(Forest::read(&mut &bytes[..]), Some(forest));
    assert_eq!(Forest::read(&mut &bytes[..bytes.len() - 1]), None);
    bytes[2] = WIDTH as u8;
    assert_eq!(Forest::read(&mut &bytes[..]), None);
}

#[test]
fn codes_keep_the_order_of_values_and_tell_small_counts_apart() {
    let values = [-1.0, 0.0, 1e-4, 0.01, 0.99, 1.0, 15.0, 16.0, 1e5, f32::MAX];
    assert_eq!(quantise(values[0]), quantise(values[1]));
    assert!(values[1..].is_sorted_by(|&a, &b| quantise(a) < quantise(b)));
}

#[test]
fn boosting_recovers_the_probabilities_of_an_interaction_from_weighted_rows() {
    let mut random = SmallRng::seed_from_u64(3);
    let row = |first: u8, second: u8, noise: u8| {
        let mut row = [0; WIDTH];
        (row[3], row[90], row[17]) = (first, second, noise);
        row
    };
    let truth = |row: &Row| if row[3] > 100 && row[90] < 50 { 0.7 } else { 0.1 };
    let mut examples = Examples::default();
    for _ in 0..6000 {
        let row = row(
            200 * random.random_range(0..2),
            60 * random.random_range(0..2),
            random.random_range(0..2),
        );
        let is_positive = random.random::<f32>() < truth(&row);
        // Half of the negatives are dropped, and the others count twice.
        if is_positive || random.random_bool(0.5) {
            examples.rows.push(row);
            examples.labels.push(Label {
                is_positive,
                weight: if is_positive { 1.0 } else { 2.0 },
                log_odds: 0.0,
            });
        }
    }
    let forest = fit(examples, Schedule { trees: 8, shrinkage: 0.6, l2_penalty: 1.0 }, 0);
    let rows = [row(0, 0, 0), row(200, 0, 1), row(200, 60, 0), row(0, 60, 1)];
    for (row, log_odds) in rows.iter().zip(outputs(&forest, &rows)) {
        assert!((probability(log_odds) - truth(row)).abs() < 0.06, "{log_odds} for {}", truth(row));
    }
}

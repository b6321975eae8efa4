//! Fits a forest by Newton boosting of the logistic loss.
//!
//! Each tree chooses its tests from histograms over a sample of the inputs and of the rows, in which rows with a large
//! gradient are the likeliest. Its leaves are then fitted on all rows.

use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

use super::forest::{
    BLOCK_ROWS, Block, DEPTH, Forest, LEAF_UNIT, LEAVES, Row, Test, Tree, WIDTH, leaves_reached,
    probability, transpose,
};

const BINS: usize = 32;
const SAMPLED_ROWS: f32 = 80_000.0;
const SAMPLED_INPUTS: usize = 56;
/// No leaf moves the log odds by more than this before shrinkage, since a Newton step can overshoot.
const LONGEST_STEP: f32 = 4.0;

/// Labelled rows.
#[derive(Default)]
pub struct Examples {
    pub rows: Vec<Row>,
    pub labels: Vec<Label>,
}

impl Examples {
    /// The weighted logistic loss once `forest` has corrected the estimates.
    pub fn loss(&self, forest: &Forest) -> f32 {
        let mut log_odds: Vec<f32> = self.labels.iter().map(|label| label.log_odds).collect();
        forest.add_to(&self.rows, &mut log_odds);
        let losses = self.labels.iter().zip(log_odds).map(|(label, log_odds)| {
            -label.weight * probability(if label.is_positive { log_odds } else { -log_odds }).ln()
        });
        losses.sum()
    }
}

#[derive(Clone, Copy)]
pub struct Label {
    pub is_positive: bool,
    pub weight: f32,
    /// The estimate that the forest is to correct.
    pub log_odds: f32,
}

#[derive(Clone, Copy)]
pub struct Schedule {
    pub trees: usize,
    pub shrinkage: f32,
    /// Added to the curvature in each leaf, which draws leaves with few examples towards zero.
    pub l2_penalty: f32,
}

/// The negative gradient of the loss, and its curvature.
#[derive(Clone, Copy, Default)]
struct Gradient([f32; 2]);

impl Gradient {
    fn of(label: &Label) -> Self {
        let estimate = probability(label.log_odds);
        let error = f32::from(label.is_positive) - estimate;
        Self([label.weight * error, label.weight * estimate * (1.0 - estimate)])
    }

    fn plus(self, other: Self) -> Self {
        Self([self.0[0] + other.0[0], self.0[1] + other.0[1]])
    }

    fn minus(self, other: Self) -> Self {
        Self([self.0[0] - other.0[0], self.0[1] - other.0[1]])
    }

    fn step(self, l2_penalty: f32) -> f32 {
        self.0[0] / (self.0[1].max(0.0) + l2_penalty)
    }

    fn gain(self, l2_penalty: f32) -> f32 {
        self.0[0] * self.step(l2_penalty)
    }
}

/// The highest code of each bin. Each bin takes an even share of the rows that are left.
fn bin_limits(rows: &[Row], input: usize) -> Vec<u8> {
    let mut counts = [0usize; 256];
    let sample = rows.iter().step_by(rows.len() / 50_000 + 1);
    sample.for_each(|row| counts[usize::from(row[input])] += 1);
    let (mut left, mut filled) = (counts.iter().sum::<usize>(), 0);
    let mut limits = Vec::new();
    for (code, count) in (0..=u8::MAX).zip(counts) {
        filled += count;
        if count > 0 && filled < left && filled * (BINS - limits.len()) >= left {
            limits.push(code);
            left -= std::mem::take(&mut filled);
        }
    }
    limits.push(u8::MAX);
    limits
}

pub fn fit(examples: Examples, schedule: Schedule, seed: u64) -> Forest {
    let Examples { mut rows, mut labels } = examples;
    let limits: Vec<Vec<u8>> = (0..WIDTH).map(|input| bin_limits(&rows, input)).collect();
    let bin_of = |limits: &Vec<u8>| -> [u8; 256] {
        std::array::from_fn(|code| limits.partition_point(|&limit| usize::from(limit) < code) as u8)
    };
    let bins: Vec<[u8; 256]> = limits.iter().map(bin_of).collect();
    for row in &mut rows {
        row.iter_mut().zip(&bins).for_each(|(code, bins)| *code = bins[usize::from(*code)]);
    }
    let mut blocks: Vec<Block> = vec![[[0; BLOCK_ROWS]; WIDTH]; rows.len().div_ceil(BLOCK_ROWS)];
    for (rows, block) in rows.chunks(BLOCK_ROWS).zip(&mut blocks) {
        transpose(rows, WIDTH, block);
    }
    let varying: Vec<usize> = (0..WIDTH).filter(|&input| limits[input].len() > 1).collect();
    if varying.is_empty() {
        return Forest::default();
    }

    let mut random = SmallRng::seed_from_u64(seed);
    let (mut gradients, mut reached, mut sample) = (Vec::new(), Vec::new(), Vec::new());
    let trees = (0..schedule.trees).map(|_| {
        gradients.clear();
        gradients.extend(labels.iter().map(Gradient::of));
        let inputs: Vec<usize> =
            varying.choose_multiple(&mut random, SAMPLED_INPUTS).copied().collect();
        draw_sample(&rows, &gradients, &inputs, &mut random, &mut sample);
        let mut tests = choose_tests(&sample, &inputs, schedule.l2_penalty);

        reached.clear();
        blocks.iter().for_each(|block| reached.extend(leaves_reached(&tests, block)));
        let mut sums = [Gradient::default(); LEAVES];
        for (&leaf, &gradient) in reached.iter().zip(&gradients) {
            sums[usize::from(leaf)] = sums[usize::from(leaf)].plus(gradient);
        }
        let leaves = sums.map(|sum| {
            let step = sum.step(schedule.l2_penalty).clamp(-LONGEST_STEP, LONGEST_STEP);
            (schedule.shrinkage * step / LEAF_UNIT).round() as i16
        });
        for (label, &leaf) in labels.iter_mut().zip(&reached) {
            label.log_odds += f32::from(leaves[usize::from(leaf)]) * LEAF_UNIT;
        }
        for test in &mut tests {
            let limit = limits[usize::from(test.input)].get(usize::from(test.threshold));
            test.threshold = limit.copied().unwrap_or(u8::MAX);
        }
        Tree { tests, leaves }
    });
    Forest::new(trees.collect())
}

/// A row's bins for the sampled inputs, and its gradient divided by its chance of being drawn.
type Drawn = ([u8; SAMPLED_INPUTS], Gradient);

fn draw_sample(
    rows: &[Row],
    gradients: &[Gradient],
    inputs: &[usize],
    random: &mut SmallRng,
    sample: &mut Vec<Drawn>,
) {
    let importance = |gradient: &Gradient| gradient.0[0].abs() + gradient.0[1];
    let total: f64 = gradients.iter().map(|gradient| f64::from(importance(gradient))).sum();
    let scale = SAMPLED_ROWS / total as f32;
    sample.clear();
    // Systematic sampling: a row is drawn when the running sum of chances passes a whole number.
    let mut running: f32 = random.random();
    for (row, gradient) in rows.iter().zip(gradients) {
        let chance = (scale * importance(gradient)).min(1.0);
        running += chance;
        if running >= 1.0 {
            running -= 1.0;
            let mut bins = [0; SAMPLED_INPUTS];
            bins.iter_mut().zip(inputs).for_each(|(bin, &input)| *bin = row[input]);
            sample.push((bins, Gradient(gradient.0.map(|part| part / chance))));
        }
    }
}

/// The sampled rows that reach a node, and their gradients by input and bin.
struct Node {
    members: Vec<u32>,
    histogram: Vec<[Gradient; BINS]>,
}

impl Node {
    fn new(members: Vec<u32>, sample: &[Drawn]) -> Self {
        let mut histogram = vec![[Gradient::default(); BINS]; SAMPLED_INPUTS];
        for &member in &members {
            let (bins, gradient) = &sample[member as usize];
            for (sums, &bin) in histogram[..SAMPLED_INPUTS].iter_mut().zip(bins) {
                let sum = &mut sums[usize::from(bin) % BINS];
                *sum = sum.plus(*gradient);
            }
        }
        Self { members, histogram }
    }

    /// Counts only the smaller child. The larger is what remains of the parent.
    fn split(mut self, column: usize, bin: usize, sample: &[Drawn]) -> [Self; 2] {
        let is_low = |member: &u32| usize::from(sample[*member as usize].0[column]) <= bin;
        let (low, high): (Vec<u32>, Vec<u32>) = self.members.iter().copied().partition(is_low);
        let low_is_smaller = low.len() < high.len();
        let (smaller, larger) = if low_is_smaller { (low, high) } else { (high, low) };
        let smaller = Self::new(smaller, sample);
        let sums = self.histogram.as_flattened_mut().iter_mut();
        sums.zip(smaller.histogram.as_flattened()).for_each(|(sum, &part)| *sum = sum.minus(part));
        self.members = larger;
        if low_is_smaller { [smaller, self] } else { [self, smaller] }
    }
}

/// For each level in turn, the test that gains most over all its nodes. Thresholds are still numbers of bins here.
fn choose_tests(sample: &[Drawn], inputs: &[usize], l2_penalty: f32) -> [Test; DEPTH] {
    let mut nodes = vec![Node::new((0..sample.len() as u32).collect(), sample)];
    std::array::from_fn(|level| {
        let mut gains = vec![[0.0f32; BINS]; inputs.len()];
        for node in nodes.iter().filter(|node| !node.members.is_empty()) {
            let total = node.histogram[0].into_iter().fold(Gradient::default(), Gradient::plus);
            for (gains, sums) in gains.iter_mut().zip(&node.histogram) {
                let mut low = Gradient::default();
                for (gain, &sum) in gains.iter_mut().zip(sums) {
                    low = low.plus(sum);
                    *gain += low.gain(l2_penalty) + total.minus(low).gain(l2_penalty);
                }
            }
        }
        let gains = gains.as_flattened();
        let best = (0..gains.len()).max_by(|&a, &b| gains[a].total_cmp(&gains[b])).unwrap_or(0);
        let (column, bin) = (best / BINS, best % BINS);
        if level + 1 < DEPTH {
            nodes = nodes.drain(..).flat_map(|node| node.split(column, bin, sample)).collect();
        }
        Test { input: inputs[column] as u8, threshold: bin as u8 }
    })
}

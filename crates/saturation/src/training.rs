//! Fits a [`Model`] to successful searches.
//!
//! Each clause of a proof should score above the clauses of its search that are not in the proof. The loss is that of
//! a softmax over the one against all the others, so the few that would be chosen before it count the most.

use crate::features::{FEATURES, Features};
use crate::model::{HIDDEN, Model};
use crate::prover::Example;

const SEARCHES_A_STEP: usize = 8;
const FIRST_RATE: f32 = 0.01;
const WEIGHT_DECAY: f32 = 0.02;

/// A fixed sequence of numbers that look random.
struct Noise(u64);

impl Noise {
    fn below(&mut self, bound: usize) -> usize {
        self.0 =
            self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % bound
    }
}

impl Model {
    pub(crate) fn zero() -> Self {
        Self {
            inputs: [[0.0; HIDDEN]; FEATURES.len()],
            biases: [0.0; HIDDEN],
            outputs: [0.0; HIDDEN],
        }
    }

    fn parameters(&mut self) -> impl Iterator<Item = &mut f32> {
        self.inputs.iter_mut().chain([&mut self.biases, &mut self.outputs]).flatten()
    }

    /// A model fitted to the examples of these searches, in `epochs` passes over them. The same input always gives
    /// the same model.
    pub fn train(searches: &[Vec<Example>], epochs: usize) -> Self {
        let scale = Scale::of(searches);
        let (mut model, mut noise) = (Self::zero(), Noise(1));
        model.parameters().for_each(|it| *it = (noise.below(2001) as f32 - 1000.0) / 4000.0);
        let [mut mean, mut square] = [Self::zero(), Self::zero()];
        let steps = epochs * searches.len() / SEARCHES_A_STEP;
        for step in 0..steps {
            let mut gradient = Self::zero();
            for _ in 0..SEARCHES_A_STEP {
                let search = &searches[noise.below(searches.len())];
                model.loss_with(search, |features| scale.apply(features), Some(&mut gradient));
            }
            // Adam, with a rate that falls to zero.
            let rate = FIRST_RATE * (1.0 - step as f32 / steps as f32);
            let correction = 1.0 - 0.99f32.powi(step as i32 + 1);
            let moments = mean.parameters().zip(square.parameters());
            for ((weight, slope), (mean, square)) in
                model.parameters().zip(gradient.parameters()).zip(moments)
            {
                *mean += 0.1 * (*slope - *mean);
                *square += 0.01 * (*slope * *slope - *square);
                *weight -= rate
                    * (*mean / ((*square / correction).sqrt() + 1e-6) + WEIGHT_DECAY * *weight);
            }
        }
        scale.fold_into(model)
    }

    /// The mean over these searches of the loss, which is about the logarithm of how many other clauses go before a
    /// clause of the proof.
    pub fn loss(&self, searches: &[Vec<Example>]) -> f32 {
        let losses =
            searches.iter().map(|search| self.loss_with(search, |features| *features, None));
        losses.sum::<f32>() / searches.len() as f32
    }

    fn loss_with(
        &self,
        search: &[Example],
        prepare: impl Fn(&Features) -> Features,
        gradient: Option<&mut Self>,
    ) -> f32 {
        let inputs: Vec<_> = search.iter().map(|it| prepare(&it.features)).collect();
        let hidden: Vec<_> = inputs.iter().map(|it| self.hidden(it)).collect();
        let scores: Vec<_> = hidden.iter().map(|it| self.output(it)).collect();
        let highest = scores.iter().copied().fold(f32::MIN, f32::max);
        let mass = |(example, score): (&Example, &f32)| {
            example.weight * (score - highest).max(-60.0).exp()
        };
        let masses: Vec<_> = search.iter().zip(&scores).map(mass).collect();
        let of_kind = |in_proof| {
            search.iter().zip(&masses).filter(move |it| it.0.in_proof == in_proof).map(|it| *it.1)
        };
        let (others, count) = (of_kind(false).sum::<f32>(), of_kind(true).count().max(1) as f32);
        if let Some(gradient) = gradient {
            let pressure = of_kind(true).map(|mass| 1.0 / (mass + others)).sum::<f32>();
            for (index, (example, mass)) in search.iter().zip(&masses).enumerate() {
                let slope =
                    if example.in_proof { -others / (mass + others) } else { mass * pressure };
                if slope.abs() > 1e-4 * count {
                    self.add_slope(gradient, &inputs[index], &hidden[index], slope / count);
                }
            }
        }
        of_kind(true).map(|mass| (mass + others).ln() - mass.ln()).sum::<f32>() / count
    }

    fn add_slope(
        &self,
        gradient: &mut Self,
        inputs: &Features,
        hidden: &[f32; HIDDEN],
        slope: f32,
    ) {
        let slopes: [f32; HIDDEN] =
            std::array::from_fn(
                |unit| if hidden[unit] > 0.0 { slope * self.outputs[unit] } else { 0.0 },
            );
        let add = |sums: &mut [f32; HIDDEN], values: &[f32; HIDDEN], factor: f32| {
            sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += factor * value);
        };
        add(&mut gradient.outputs, hidden, slope);
        add(&mut gradient.biases, &slopes, 1.0);
        gradient.inputs.iter_mut().zip(inputs).for_each(|(row, &input)| add(row, &slopes, input));
    }
}

/// Training sees each feature with a mean of 0 and a spread of about 1.
struct Scale {
    means: Features,
    factors: Features,
}

impl Scale {
    fn of(searches: &[Vec<Example>]) -> Self {
        let (mut sums, mut count) = ([[0.0f64; 2]; FEATURES.len()], 1e-9);
        for example in searches.iter().flatten() {
            count += 1.0;
            for ([sum, squares], value) in sums.iter_mut().zip(example.features.map(f64::from)) {
                (*sum, *squares) = (*sum + value, *squares + value * value);
            }
        }
        let spread =
            |[sum, squares]: [f64; 2]| (squares / count - (sum / count).powi(2) + 0.1).sqrt();
        Self {
            means: sums.map(|it| (it[0] / count) as f32),
            factors: sums.map(|it| spread(it).recip() as f32),
        }
    }

    fn apply(&self, features: &Features) -> Features {
        std::array::from_fn(|index| (features[index] - self.means[index]) * self.factors[index])
    }

    /// The model that gives plain features the scores that `model` gives scaled ones.
    fn fold_into(&self, mut model: Model) -> Model {
        for (index, row) in model.inputs.iter_mut().enumerate() {
            for (weight, bias) in row.iter_mut().zip(&mut model.biases) {
                *weight *= self.factors[index];
                *bias -= *weight * self.means[index];
            }
        }
        model
    }
}

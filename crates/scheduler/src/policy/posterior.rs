//! Bayesian logistic regression, learned one example at a time.
//!
//! Each weight has its own Gaussian. With m = Σ μᵢxᵢ, v = Σ σᵢ²xᵢ², p the predicted chance and
//! h = p(1 − p), an example with label y moves μᵢ by σᵢ²xᵢ(y − p) / (1 + hv), and shrinks σᵢ² by
//! σᵢ⁴xᵢ²h / (1 + hv).

use std::collections::BTreeMap;

use rand::Rng;
use rand_distr::StandardNormal;
use rustc_hash::FxHashMap;

/// No weight becomes certain, because the open problems get harder as a run goes on.
const LEAST_VARIANCE: f32 = 0.0005;

/// The place of a weight.
pub(super) type Slot = usize;

pub(super) struct Posterior {
    prior: BTreeMap<String, f32>,
    slots: FxHashMap<String, Slot>,
    means: Vec<f32>,
    variances: Vec<f32>,
}

impl Posterior {
    pub fn new(prior: BTreeMap<String, f32>) -> Self {
        Self { prior, slots: FxHashMap::default(), means: Vec::new(), variances: Vec::new() }
    }

    /// The weight of this name. It starts at the prior's value or else, less surely, at `guess`.
    pub fn slot(&mut self, name: impl Into<String>, guess: f32, deviation: f32) -> Slot {
        *self.slots.entry(name.into()).or_insert_with_key(|name| {
            let known = self.prior.get(name).filter(|mean| mean.is_finite());
            self.means.push(known.map_or(guess, |&mean| mean));
            self.variances.push(deviation.powi(2) / if known.is_some() { 2.0 } else { 1.0 });
            self.means.len() - 1
        })
    }

    pub fn means(&self) -> &[f32] {
        &self.means
    }

    /// A draw of all weights, for Thompson sampling.
    pub fn sample(&self, rng: &mut impl Rng) -> Vec<f32> {
        let draw = |(mean, variance): (&f32, &f32)| {
            mean + variance.sqrt() * rng.sample::<f32, _>(StandardNormal)
        };
        self.means.iter().zip(&self.variances).map(draw).collect()
    }

    pub fn update(&mut self, features: &[(Slot, f32)], is_success: bool) {
        let mean: f32 = features.iter().map(|&(slot, value)| self.means[slot] * value).sum();
        let variance: f32 =
            features.iter().map(|&(slot, value)| self.variances[slot] * value * value).sum();
        let chance = 1.0 / (1.0 + (-mean).exp());
        let curvature = chance * (1.0 - chance);
        // A surprise moves the logit by at most 1, however uncertain it was.
        let damping = (1.0 + curvature * variance).max(if is_success { variance } else { 0.0 });
        let error = f32::from(is_success) - chance;
        for &(slot, value) in features {
            let spread = self.variances[slot] * value;
            self.means[slot] += spread * error / damping;
            let shrunk = self.variances[slot] - spread * spread * curvature / damping;
            self.variances[slot] = shrunk.max(LEAST_VARIANCE);
        }
    }

    /// The prior, with today's mean for each weight in use.
    pub fn named_means(&self) -> BTreeMap<String, f32> {
        let mut all = self.prior.clone();
        all.extend(self.slots.iter().map(|(name, &slot)| (name.clone(), self.means[slot])));
        all
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;

    #[test]
    fn weights_approach_those_that_made_the_data() {
        let mut rng = rand::rngs::StdRng::seed_from_u64(1);
        let mut posterior = Posterior::new(BTreeMap::from([("slope".into(), -0.5)]));
        let (bias, slope) = (posterior.slot("bias", 0.0, 1.0), posterior.slot("slope", 0.0, 1.0));
        assert_eq!(posterior.means(), [0.0, -0.5]);
        for _ in 0..8000 {
            let value: f32 = rng.random_range(-1.0..1.0);
            let chance = 1.0 / (1.0 + (2.0 - 1.5 * value).exp());
            posterior.update(&[(bias, 1.0), (slope, value)], rng.random::<f32>() < chance);
        }
        let means = posterior.named_means();
        assert!(
            (means["bias"] + 2.0).abs() < 0.2 && (means["slope"] - 1.5).abs() < 0.3,
            "{means:?}"
        );
    }
}

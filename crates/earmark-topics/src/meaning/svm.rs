//! A linear support vector machine with squared hinge loss, for one topic against the rest, by
//! coordinate descent in the dual (Hsieh and others, 2008). It never builds a kernel matrix.

use crate::vector::{add, dot};

/// How much a training error costs, against the size of the weights.
const COST: f32 = 0.5;
const TOLERANCE: f32 = 0.05;
const MOST_PASSES: usize = 100;

/// One text, as the machine sees it.
#[derive(Default)]
pub(super) struct Point {
    /// Places in the vocabulary, and their values.
    pub words: Vec<(u32, f32)>,
    pub meaning: Vec<f32>,
}

pub(super) struct Plane {
    pub words: Vec<f32>,
    pub meaning: Vec<f32>,
    pub bias: f32,
}

impl Plane {
    /// Separates the `points` that are marked true from the others. An error on one of those costs `weight`
    /// times as much. With a `vocabulary` of 0, words are left out.
    pub fn fit(points: &[(&Point, bool)], weight: f32, vocabulary: usize) -> Self {
        let width = points.first().map_or(0, |(point, _)| point.meaning.len());
        let mut plane = Self { words: vec![0.0; vocabulary], meaning: vec![0.0; width], bias: 0.0 };
        let square = |point: &Point| {
            1.0 + dot(&point.meaning, &point.meaning)
                + if vocabulary > 0 && !point.words.is_empty() { 1.0 } else { 0.0 }
        };
        let mut order: Vec<_> =
            points.iter().map(|&(point, is_ours)| (point, is_ours, square(point), 0f32)).collect();
        let mut rng = fastrand::Rng::with_seed(0);
        for _ in 0..MOST_PASSES {
            rng.shuffle(&mut order);
            let mut steepest = 0f32;
            for (point, is_ours, square, multiplier) in &mut order {
                let (sign, slack) = if *is_ours { (1.0, 0.5 / (COST * weight)) } else { (-1.0, 0.5 / COST) };
                let slope = sign * plane.margin(point) - 1.0 + slack * *multiplier;
                let step = (-slope / (*square + slack)).max(-*multiplier);
                if step != 0.0 {
                    steepest = steepest.max(slope.abs());
                    *multiplier += step;
                    plane.add(sign * step, point);
                }
            }
            if steepest < TOLERANCE {
                break;
            }
        }
        plane
    }

    pub fn margin(&self, point: &Point) -> f32 {
        let words: f32 =
            self.words_of(point).iter().map(|&(word, value)| self.words[word as usize] * value).sum();
        words + dot(&self.meaning, &point.meaning) + self.bias
    }

    fn words_of<'a>(&self, point: &'a Point) -> &'a [(u32, f32)] {
        if self.words.is_empty() { &[] } else { &point.words }
    }

    fn add(&mut self, factor: f32, point: &Point) {
        self.words_of(point).iter().for_each(|&(word, value)| self.words[word as usize] += factor * value);
        add(&mut self.meaning, factor, &point.meaning);
        self.bias += factor;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// With points at ±1 the bias is 0, and ½w² + 2·COST·(1 − w)² is least at w = 2/3.
    #[test]
    fn two_points_give_the_plane_that_calculus_does() {
        let points = [1.0, -1.0].map(|x| Point { words: Vec::new(), meaning: vec![x] });
        let plane = Plane::fit(&[(&points[0], true), (&points[1], false)], 1.0, 0);
        assert!((plane.meaning[0] - 2.0 / 3.0).abs() < 0.01 && plane.bias.abs() < 0.01);
    }
}

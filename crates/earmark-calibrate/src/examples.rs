//! Labelled candidates to fit on.

use std::ops::Range;

use earmark_spot::Hit;
use fastrand::Rng;

use crate::fit::Row;
use crate::terms::RARE_ZIPF;

pub struct Example {
    pub hit: Hit,
    pub recording: String,
    pub is_right: Option<bool>,
    /// Whether its term is one of its set's own.
    pub is_own: bool,
}

/// Rows of the `wanted` features, and one more for each of `models` but the first, which says whether it
/// heard the example. Each example comes with its model's place. Most examples are plainly wrong or plainly right, so a weighted
/// sample stands in for those.
pub fn thinned<'a>(
    examples: impl Iterator<Item = (usize, &'a Example)>,
    wanted: Range<usize>,
    models: usize,
) -> Vec<Row> {
    let mut rng = Rng::with_seed(2);
    let row = |(model, example): (usize, &Example)| {
        let (is_right, evidence) = (example.is_right?, &example.hit.evidence);
        let is_english = &*example.hit.language == "en";
        let is_remote = !evidence.is_in_lattice()
            && evidence.sound_errors > 0.5
            && evidence.rival_zipf > RARE_ZIPF
            && is_english;
        let one_in = match is_right {
            true if evidence.same_letters && evidence.confidence > 0.9 => 4,
            false if is_remote => 20,
            false if evidence.lattice < -8.0 && evidence.sound_errors > 0.5 => 3,
            _ => 1,
        };
        let features = evidence.features()[wanted.clone()].iter().map(|&(_, value)| value);
        let features = features.chain((1..models).map(|other| f32::from(other == model))).collect();
        (rng.u8(..one_in) == 0).then_some(Row { features, is_right, weight: one_in.into() })
    };
    examples.filter_map(row).collect()
}

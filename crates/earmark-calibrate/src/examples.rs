//! Labelled candidates to fit on.

use std::ops::Range;

use anyhow::{Context, Result};
use earmark_engine::{Block, Time};
use earmark_spot::{Hit, Spotter};
use fastrand::Rng;
use rayon::prelude::*;

use crate::fit::Row;
use crate::reference::Reference;
use crate::terms::{RARE_ZIPF, TrainingTerms};

pub struct Example {
    pub hit: Hit,
    /// Which copy of the audio it is in.
    pub copy: usize,
    /// The recording's place in the reference.
    pub recording: usize,
    pub is_right: Option<bool>,
}

/// Every candidate in `recordings`, which play `tempo` times as fast as the reference.
pub fn collect(
    terms: &TrainingTerms,
    recordings: &[(String, Vec<Block>)],
    reference: &Reference,
    copy: usize,
    tempo: f64,
) -> Result<Vec<Example>> {
    let of_recording = |(name, blocks): &(String, Vec<Block>)| {
        let recording = reference.words.keys().position(|known| known == name);
        let recording = recording.with_context(|| format!("words.ctm has no recording {name}"))?;
        let example = |hit: Hit| {
            let time = Time::from_seconds(hit.span.middle().seconds() * tempo);
            let term = terms.respellings.get(&*hit.query).map_or(&*hit.query, String::as_str);
            let mut is_right = reference.judge(term, &hit.form, name, time);
            // Whoever seeks "Rebekah" must be shown "Rebecca", since nothing in the sound tells them apart.
            if is_right == Some(false) && hit.evidence.same_name && !reference.terms.contains_key(&*hit.query)
            {
                is_right = reference.judge(&hit.heard, &hit.heard, name, time);
            }
            Example { hit, copy, recording, is_right }
        };
        let counts = |hit: &Hit| hit.evidence.sound_errors == 0.0 || !terms.homophones.contains(&*hit.query);
        Ok(Spotter::spot_all(&terms.all, blocks).into_iter().filter(counts).map(example).collect())
    };
    let all: Result<Vec<Vec<_>>> = recordings.par_iter().map(of_recording).collect();
    Ok(all?.into_iter().flatten().collect())
}

/// Rows of the `wanted` features. Most examples are plainly wrong or plainly right, so a weighted
/// sample stands in for those.
pub fn thinned<'a>(examples: impl Iterator<Item = &'a Example>, wanted: Range<usize>) -> Vec<Row> {
    let mut rng = Rng::with_seed(2);
    let row = |example: &Example| {
        let (is_right, evidence) = (example.is_right?, &example.hit.evidence);
        let is_remote =
            !evidence.is_in_lattice() && evidence.sound_errors > 0.5 && evidence.rival_zipf > RARE_ZIPF;
        let one_in = match is_right {
            true if evidence.same_letters && evidence.confidence > 0.9 => 4,
            false if is_remote => 20,
            false if evidence.lattice < -8.0 && evidence.sound_errors > 0.5 => 3,
            _ => 1,
        };
        let features = evidence.features()[wanted.clone()].iter().map(|&(_, value)| value).collect();
        (rng.u8(..one_in) == 0).then_some(Row { features, is_right, weight: one_in.into() })
    };
    examples.filter_map(row).collect()
}

//! Which spoken examples are fit to learn from.

use earmark_audio::{HOP, Length};
use rayon::prelude::*;

use super::background::Background;
use super::{MOST_REFERENCES, dtw, median_length};
use crate::numbers::dot;

/// In dB: the least that the loudest frame may be of full scale, and above the quietest tenth.
const FAINTEST: f32 = -60.0;
const LEAST_RANGE: f32 = 4.0;
/// Speech is within this many dB of the loudest frame, and this many above the quietest tenth.
const SPEECH: (f32, f32) = (38.0, 5.0);
/// In frames: a pause that a stray sound beyond it does not bridge, and what is kept on each side.
const APART: usize = 35;
const MARGIN: usize = 10;
/// In frames. A clip no longer than the second has no room for silence.
const SHORTEST: usize = 15;
const TIGHT: usize = 60;
const LONGEST: Length = Length::from_millis(4000);
/// An example is unlike the rest if it is this many times as far from its nearest ones as is usual, or as long or short.
const UNLIKE: (f32, f32) = (1.6, 2.2);

/// `samples` without the silence around them; or why they are no example.
pub fn trim(samples: &[f32]) -> Result<&[f32], String> {
    let levels: Vec<_> =
        samples.chunks(HOP).map(|frame| 10.0 * (dot(frame, frame) / HOP as f32 + 1e-12).log10()).collect();
    let mut sorted = levels.clone();
    sorted.sort_by(f32::total_cmp);
    let (floor, top) = match sorted.last() {
        Some(&top) if top > FAINTEST => (sorted[sorted.len() / 10], top),
        _ => return Err("it is silent".to_owned()),
    };
    if levels.len() >= SHORTEST && top - floor < LEAST_RANGE {
        return Err("it is a steady sound, and not speech".to_owned());
    }
    if levels.len() <= TIGHT {
        return (levels.len() >= SHORTEST)
            .then_some(samples)
            .ok_or("it is too short: under 0.15 s".to_owned());
    }
    let least = (top - SPEECH.0).max(floor + SPEECH.1).min(top - 8.0);
    let loud: Vec<_> = (0..levels.len()).filter(|&frame| levels[frame] > least).collect();
    // A click or a breath, well apart and well below the rest, is not a part of it.
    let is_speech = |run: &&[usize]| {
        run.iter().filter(|&&frame| levels[frame] > top - 15.0).count() > 3
            || run.iter().any(|&frame| levels[frame] == top)
    };
    let kept = loud.chunk_by(|a, b| b - a < APART).filter(is_speech).collect::<Vec<_>>().concat();
    let trimmed = &samples
        [kept[0].saturating_sub(MARGIN) * HOP..samples.len().min((kept[kept.len() - 1] + 1 + MARGIN) * HOP)];
    match Length::of(trimmed) {
        length if length.samples() < (2 * SHORTEST * HOP) as u64 => {
            Err(format!("it is too short: {:.2} s of sound", length.seconds()))
        }
        length if length <= LONGEST => Ok(trimmed),
        length => {
            Err(format!("it is too long: {:.1} s of sound, where a keyword has at most 4", length.seconds()))
        }
    }
}

/// For each of some [trimmed](trim) `examples`, whether it sounds unlike the others. Of fewer than four, none does.
pub fn unlike_the_rest(examples: &[Vec<f32>]) -> Vec<bool> {
    if examples.len() < 4 {
        return vec![false; examples.len()];
    }
    let features: Vec<_> =
        examples.par_iter().map(|samples| Background::built_in().features(samples)).collect();
    let remoteness = |at: usize| {
        let others =
            (1..features.len()).take(MOST_REFERENCES).map(|step| &features[(at + step) % features.len()]);
        let mut distances: Vec<_> =
            others.map(|other| dtw::distance(&features[at], 0..features[at].len(), other)).collect();
        distances.sort_by(f32::total_cmp);
        distances[distances.len() / 2]
    };
    let (remoteness, length): (Vec<_>, _) =
        ((0..features.len()).into_par_iter().map(remoteness).collect(), median_length(&features) as f32);
    let mut sorted = remoteness.clone();
    sorted.sort_by(f32::total_cmp);
    // Copies of one recording are no distance apart, and no standard for another.
    let usual = sorted[sorted.len() / 2].max(35.0);
    let is_unlike = |(far, frames): (&f32, &Vec<_>)| {
        *far > UNLIKE.0 * usual || (frames.len() as f32 / length).ln().abs() > UNLIKE.1.ln()
    };
    remoteness.iter().zip(&features).map(is_unlike).collect()
}

//! 12 MFCCs and log energy, with their first and second derivatives, for every 10 ms.

use earmark_audio::HOP;

use crate::numbers::{dot, mean, smoothed};
use crate::spectrum::{Analyser, Triangle, cosines};

/// The 39 features, and a zero so that they fill vector lanes.
pub(super) type Features = [f32; 40];

const WINDOW: usize = 400;
const BANDS: usize = 26;
const STATICS: usize = 13;
/// Frames on each side whose mean is taken off. It is about a word long, so that a clip of one word gets the same as in its recording.
const MEAN_REACH: usize = 40;

/// With a `warp` above 1, as if a longer throat had spoken.
pub(super) fn features(samples: &[f32], warp: f32) -> Vec<Features> {
    let (mut analyser, bands, cosines) = (
        Analyser::new(WINDOW),
        Triangle::bank(BANDS, [100.0, 7000.0], (256.0 * warp) as usize + 1),
        cosines(STATICS, BANDS),
    );
    let emphasised: Vec<_> = samples.windows(2).map(|pair| pair[1] - 0.97 * pair[0]).collect();
    let powers = |frame| {
        let powers = analyser.powers(frame);
        bands.iter().map(|band| band.apply(&powers)).collect()
    };
    let spectra: Vec<Vec<f32>> = emphasised.windows(WINDOW).step_by(HOP).map(powers).collect();
    // Pauses are alike down to a floor under the speech around them, whatever noise they have below that.
    let floors = smoothed(&spectra.iter().map(|bands| mean(bands)).collect::<Vec<_>>(), MEAN_REACH);
    let logs = |(bands, floor): (&Vec<f32>, &f32)| {
        bands.iter().map(|power| (power + 1e-3 * floor.max(0.0) + 1e-12).ln()).collect()
    };
    let logs: Vec<Vec<f32>> = spectra.iter().zip(&floors).map(logs).collect();
    let mut features = vec![[0.0; 40]; logs.len()];
    for (order, cosines) in cosines.iter().enumerate() {
        let value = |logs: &Vec<f32>| {
            if order == 0 { logs.iter().map(|log| log.exp()).sum::<f32>().ln() } else { dot(logs, cosines) }
        };
        let values: Vec<_> = logs.iter().map(value).collect();
        let (usual, first) = (smoothed(&values, MEAN_REACH), slopes(&values));
        for (at, (frame, second)) in features.iter_mut().zip(slopes(&first)).enumerate() {
            (frame[order], frame[STATICS + order], frame[2 * STATICS + order]) =
                (values[at] - usual[at], first[at], second);
        }
    }
    features
}

/// By regression over five frames.
fn slopes(values: &[f32]) -> Vec<f32> {
    let rise =
        |at: usize, step: usize| values[(at + step).min(values.len() - 1)] - values[at.saturating_sub(step)];
    (0..values.len()).map(|at| (rise(at, 1) + 2.0 * rise(at, 2)) / 10.0).collect()
}

//! Tells a voice from a breath or a rustle of the same loudness, by its pitch.

use crate::HOP;

/// Pitch needs nothing above 2 kHz, so samples are summed in fours.
const DECIMATION: usize = 4;
/// Periods of 400 to 70 Hz, and the 30 ms compared with itself at each, in decimated samples.
const PERIODS: std::ops::RangeInclusive<usize> = 10..=57;
const COMPARED: usize = 120;
const LEAST_CORRELATION: f32 = 0.75;

/// Whether the sound from the start of `frame` on repeats at the pitch of a voice.
pub(crate) fn is_voiced(samples: &[f32], frame: usize) -> bool {
    let Some(samples) = samples.get(frame * HOP..frame * HOP + (COMPARED + PERIODS.end() + 1) * DECIMATION)
    else {
        return false;
    };
    let low: Vec<f32> = samples.chunks(DECIMATION).map(|group| group.iter().sum()).collect();
    // Differences, so that rumble does not pass for a period.
    let signal: Vec<f32> = low.windows(2).map(|pair| pair[1] - pair[0]).collect();
    let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
    let now = &signal[..COMPARED];
    let energy = dot(now, now);
    PERIODS.into_iter().any(|period| {
        let later = &signal[period..][..COMPARED];
        let product = dot(now, later);
        product > 0.0 && product > LEAST_CORRELATION * energy.sqrt() * dot(later, later).sqrt()
    })
}

//! What tells speech from music and noise: a few numbers for each 20 ms frame, summed up over 2 s.
//! None depends on the level.

use std::collections::VecDeque;

use crate::numbers::{deviation, dot, mean, smoothed, squared_distance, unit};
use crate::spectrum::{Triangle, cosines};

/// In samples.
pub(crate) const STEP: usize = 320;
/// Long enough to part a voice's harmonics.
pub(crate) const FRAME: usize = 1024;
/// The paper's features come first: energy, zero crossings, five sub-bands, and spectral flux.
pub(super) const PAPER_FEATURES: usize = 8;

const BANDS: usize = 24;
const GROUPS: [usize; 6] = [0, 3, 8, 14, 19, BANDS];
const CEPSTRA: usize = 9;
/// Up to 3.4 kHz, where harmonics stand out.
pub(crate) const FINE_BINS: usize = 220;
/// In frames. A note is still there after these, and a voice has moved on.
const LAGS: [usize; 4] = [2, 5, 10, 20];
/// Pitch is followed over four octaves from 200 Hz, in these steps to the octave, for this many steps each way.
const STEPS_PER_OCTAVE: usize = 64;
const GLIDE: usize = 6;
const FLOOR: f32 = 1e-14;

pub(super) struct Frame {
    /// Of its middle 20 ms.
    pub power: f32,
    crossings: f32,
    /// Natural logs of the power in each group of bands.
    groups: [f32; 5],
    total: f32,
    flux: f32,
    cepstra: [f32; CEPSTRA],
    /// How like the harmonics are to those each of [`LAGS`] ago.
    steadiness: [f32; 4],
    peakiness: f32,
    /// How like they are to those just before at the best shift of pitch, and what shifting gains.
    likeness: f32,
    glide: f32,
}

pub(super) struct FrameReader {
    bands: Vec<Triangle>,
    cosines: Vec<Vec<f32>>,
    /// The bin at each step of pitch.
    pitches: Vec<f32>,
    magnitudes: Vec<f32>,
    /// The harmonics of the latest frames, by bin and by pitch, newest first.
    history: VecDeque<[Vec<f32>; 2]>,
}

impl FrameReader {
    pub fn new() -> Self {
        let pitches = (0..4 * STEPS_PER_OCTAVE)
            .map(|step| 12.8 * (step as f32 / STEPS_PER_OCTAVE as f32).exp2())
            .collect();
        let (bands, cosines) =
            (Triangle::bank(BANDS, [60.0, 7600.0], FRAME / 2 + 1), cosines(CEPSTRA, BANDS));
        Self { bands, cosines, pitches, magnitudes: Vec::new(), history: VecDeque::new() }
    }

    pub fn read(&mut self, samples: &[f32], powers: &[f32]) -> Frame {
        let middle = &samples[(FRAME - STEP) / 2..][..STEP];
        let bands: Vec<_> = self.bands.iter().map(|band| band.apply(powers) + FLOOR).collect();
        let logs = |values: &[f32], share: f32| -> Vec<f32> {
            let floor = share * mean(values) + FLOOR;
            values.iter().map(|value| (value + floor).ln()).collect()
        };
        let (band_logs, mut fine) = (logs(&bands, 1e-4), logs(&powers[..FINE_BINS], 1e-3));
        smoothed(&fine, 7).iter().zip(&mut fine).for_each(|(outline, value)| *value -= outline);
        let between =
            |&bin: &f32| fine[bin as usize] * (1.0 - bin.fract()) + fine[bin as usize + 1] * bin.fract();
        let by_pitch: Vec<_> = self.pitches.iter().map(between).collect();
        self.history.push_front([unit(fine[8..200].to_vec()), unit(by_pitch.clone())]);
        self.history.truncate(LAGS[3] + 1);
        let ago = |lag: usize| &self.history[lag.min(self.history.len() - 1)];
        let shifted =
            |shift: usize| dot(&ago(0)[1][GLIDE..by_pitch.len() - GLIDE], &ago(LAGS[0])[1][shift..]);
        let likeness = (0..=2 * GLIDE).map(shifted).fold(f32::MIN, f32::max);
        let before =
            std::mem::replace(&mut self.magnitudes, powers.iter().map(|power| power.sqrt()).collect());
        Frame {
            power: dot(middle, middle) / STEP as f32,
            crossings: middle.windows(2).filter(|pair| pair[0] * pair[1] < 0.0).count() as f32 / STEP as f32,
            groups: std::array::from_fn(|group| {
                bands[GROUPS[group]..GROUPS[group + 1]].iter().sum::<f32>().ln()
            }),
            total: bands.iter().sum(),
            flux: squared_distance(&before, &self.magnitudes).sqrt(),
            cepstra: std::array::from_fn(|order| dot(&self.cosines[order], &band_logs)),
            steadiness: LAGS.map(|lag| dot(&ago(0)[0], &ago(lag)[0])),
            peakiness: (dot(&by_pitch, &by_pitch) / by_pitch.len() as f32).sqrt(),
            likeness,
            glide: likeness - shifted(GLIDE),
        }
    }
}

fn less(a: &[f32], b: &[f32]) -> Vec<f32> {
    a.iter().zip(b).map(|(a, b)| a - b).collect()
}

/// The features of some `frames`.
pub(super) fn summarise(frames: &[&Frame]) -> Vec<f32> {
    let track =
        |value: &dyn Fn(&Frame) -> f32| -> Vec<f32> { frames.iter().map(|frame| value(frame)).collect() };
    let spread = |values: &[f32]| (deviation(values) + 1e-3).ln();
    let (loudness, totals, powers) =
        (track(&|it| it.total.sqrt()), track(&|it| it.total), track(&|it| it.power));
    let where_loud =
        |value: &dyn Fn(&Frame) -> f32| dot(&track(value), &loudness) / loudness.iter().sum::<f32>();
    let groups: [_; 5] = std::array::from_fn(|group| track(&|it| it.groups[group]));

    let mut features =
        vec![spread(&track(&|it| 10.0 * (it.power + 1e-12).log10())), spread(&track(&|it| it.crossings))];
    features
        .extend((0..5).map(|group| (mean(&track(&|it| it.groups[group].exp())) / mean(&totals) + 1e-5).ln()));
    features.push(spread(&track(&|it| it.flux / mean(&totals).sqrt())));

    let usual = mean(&powers);
    features.push(powers.iter().filter(|&&power| power < 0.25 * usual).count() as f32 / frames.len() as f32);
    let cepstra: [_; CEPSTRA] = std::array::from_fn(|order| track(&|it| it.cepstra[order]));
    features.extend(cepstra.iter().map(|values| spread(values)));
    features.extend(cepstra[..5].iter().map(|values| spread(&less(&values[values.len().min(2)..], values))));
    // Each group's changes at the pace of sounds, of syllables and of words.
    let paces = groups.map(|values| [0, 1, 4, 12].map(|reach| smoothed(&values, reach)));
    features.extend(
        paces.iter().flat_map(|by_reach| by_reach.windows(2).map(|pair| spread(&less(&pair[0], &pair[1])))),
    );
    let swings = paces.map(|by_reach| unit(less(&by_reach[1], &by_reach[3])));
    features.extend([(0, 1), (1, 2), (2, 3), (1, 4)].map(|(a, b)| dot(&swings[a], &swings[b])));

    let steadiness: [_; 4] = std::array::from_fn(|lag| track(&|it| it.steadiness[lag]));
    features.extend((0..4).map(|lag| where_loud(&|it| it.steadiness[lag])));
    features.extend([
        mean(&steadiness[1]),
        mean(&steadiness[2]),
        deviation(&steadiness[0]),
        deviation(&steadiness[1]),
    ]);
    features.extend([
        where_loud(&|it| it.peakiness),
        deviation(&track(&|it| it.peakiness)),
        (where_loud(&|it| it.glide) + 1e-3).ln(),
        spread(&track(&|it| it.glide)),
        where_loud(&|it| it.likeness),
        where_loud(&|it| f32::from(it.glide > 0.1 && it.likeness > 0.45)),
        where_loud(&|it| f32::from(it.steadiness[1] > 0.6)),
    ]);
    features
}

//! Cuts a stream of samples into the windows that a recogniser hears.
//!
//! A window ends in a pause, so that no word is split and nothing is heard twice. Where speech
//! has no pause, neighbouring windows overlap instead. Pauses inside a window are shortened.

use std::ops::Range;

use crate::loudness::{Loudness, runs, sliding};
use crate::{HOP, Length, Span, Time, Window};

/// What suits a recogniser. Lengths are in 10 ms frames, and count only the frames that are kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    shortest: usize,
    longest: usize,
    /// Kept on each side of a shortened pause.
    pause_edge: usize,
    /// True time examined for each cut. This bounds memory, whatever the pauses.
    horizon: usize,
}

impl Shape {
    /// For Parakeet, whose attention makes long windows dear.
    pub const BRISK: Self = Self { shortest: 1500, longest: 2400, pause_edge: 7, horizon: 4000 };
    /// For Whisper, which was trained on 30 s, and tells words apart by their pauses.
    pub const FULL: Self = Self { shortest: 2000, longest: 2880, pause_edge: 9, horizon: 4000 };

    /// This shape for a live stream, whose audio is to wait no longer than `wait`, or than 4 s if that is less.
    pub fn within(self, wait: Length) -> Self {
        let horizon = (wait.samples() as usize / HOP).clamp(NEAREST_HORIZON, self.horizon);
        Self { shortest: self.shortest.min(horizon / 2), longest: self.longest.min(horizon), horizon, ..self }
    }
}

// Lengths in 10 ms frames.
/// The least that is left for a recording's last window, which would mishear a scrap.
const SHORTEST_TAIL: usize = 600;
/// What each window hears beyond a cut that is not in a pause.
const OVERLAP: usize = 110;
/// How much earlier than it must such a cut may come, to find a quiet moment.
const LATE_CHOICE: usize = 300;
/// With less, a window would be nearly all overlap.
const NEAREST_HORIZON: usize = 400;
/// A shorter silence may be a stop consonant inside a word.
const SHORTEST_PAUSE: usize = 18;

/// No window holds more audio than this.
pub const LONGEST_WINDOW: Length = frames(Shape::FULL.longest + OVERLAP);

const fn frames(count: usize) -> Length {
    Length::from_samples((count * HOP) as u64)
}

/// Turns pushed samples into [`Window`]s, which do not depend on how the samples were divided.
pub struct Segmenter {
    held: Vec<f32>,
    /// The time of the first held sample.
    origin: Time,
    /// Held frames that the last window answered for, and the next hears again as context.
    lead: usize,
    has_ended: bool,
}

struct Cut {
    frame: usize,
    in_speech: bool,
}

impl Segmenter {
    /// A segmenter whose first sample falls at `origin`.
    pub fn new(origin: Time) -> Self {
        Self { held: Vec::new(), origin, lead: 0, has_ended: false }
    }

    /// Takes more samples.
    pub fn push(&mut self, samples: &[f32]) {
        self.held.extend_from_slice(samples);
    }

    /// Says that no more samples follow, so that the last can make a window.
    pub fn end(&mut self) {
        self.has_ended = true;
    }

    /// The next window, if the samples so far complete one.
    pub fn pop(&mut self, shape: Shape) -> Option<Window> {
        let is_ready = self.held.len() > if self.has_ended { 0 } else { shape.horizon * HOP };
        is_ready.then(|| self.take_window(shape))
    }

    /// The next window, cut from what there is, unless that is too little. For a live stream that has gone quiet.
    pub fn hurry(&mut self, shape: Shape) -> Option<Window> {
        self.pop(shape.within(Length::of(&self.held) - frames(1)))
    }

    fn take_window(&mut self, Shape { shortest, longest, pause_edge, horizon }: Shape) -> Window {
        let is_last_stretch = self.held.len() <= horizon * HOP;
        let audio = &self.held[..self.held.len().min(horizon * HOP)];
        let loudness = Loudness::of(audio);
        let count = loudness.energy.len();
        let mut pauses = runs(count, |frame| loudness.is_pause(frame));
        pauses.retain(|pause| pause.len() >= SHORTEST_PAUSE);
        let mut kept = kept_frames(&pauses, count, pause_edge);

        let cut = if is_last_stretch && kept.len() <= longest {
            Cut { frame: count, in_speech: false }
        } else {
            let last = longest.min(kept.len() - if is_last_stretch { SHORTEST_TAIL } else { 1 });
            let end = kept[last].min(count - OVERLAP);
            let start = kept[shortest.min(last)].min(end - (longest - shortest) / 3);
            choose_cut(start..kept[last].max(end), end, &pauses, &loudness)
        };
        let overlap = if cut.in_speech { OVERLAP } else { 0 };
        kept.retain(|&frame| frame < cut.frame + overlap);
        if kept.iter().all(|&frame| loudness.is_silent(frame)) {
            kept.clear();
        }

        let mut samples = Vec::with_capacity(kept.len() * HOP);
        for (&frame, gain) in kept.iter().zip(loudness.gains(&kept)) {
            samples.extend(audio[frame * HOP..].iter().take(HOP).map(|sample| sample * gain));
        }
        let end = audio.len().min(cut.frame * HOP);
        let window = Window {
            span: Span::new(self.origin + frames(self.lead), self.origin + Length::of(&audio[..end])),
            samples,
            overlaps_next: cut.in_speech,
            frame_times: kept.iter().map(|&frame| self.origin + frames(frame)).collect(),
        };
        self.held.drain(..end - overlap * HOP);
        self.origin = window.span.end - frames(overlap);
        self.lead = overlap;
        window
    }
}

fn kept_frames(pauses: &[Range<usize>], count: usize, edge: usize) -> Vec<usize> {
    let mut keep = vec![true; count];
    for pause in pauses {
        keep[pause.start + edge..pause.end - edge].fill(false);
    }
    (0..count).filter(|&frame| keep[frame]).collect()
}

/// The middle of the longest pause in `range`, which tends to end a sentence; failing that, the
/// quietest moment before `end`, which leaves room for an overlap.
fn choose_cut(range: Range<usize>, end: usize, pauses: &[Range<usize>], loudness: &Loudness) -> Cut {
    let longest = pauses
        .iter()
        .map(|pause| pause.start.max(range.start)..pause.end.min(range.end))
        .filter(|pause| pause.len() >= SHORTEST_PAUSE)
        .max_by_key(Range::len);
    if let Some(pause) = longest {
        return Cut { frame: pause.start.midpoint(pause.end), in_speech: false };
    }
    let smoothed = sliding(&loudness.energy, SHORTEST_PAUSE, |near| near.iter().sum());
    // A late cut makes long windows, and so fewer overlaps to pay for.
    let late = end - (end - range.start).min(LATE_CHOICE)..end;
    let frame = late.min_by(|&a, &b| smoothed[a].total_cmp(&smoothed[b])).expect("the range is not empty");
    Cut { frame, in_speech: true }
}

#[cfg(test)]
mod tests {
    use super::*;
    use fastrand::Rng;

    fn noise(rng: &mut Rng, millis: usize, amplitude: f32) -> Vec<f32> {
        (0..millis * 16).map(|_| (rng.f32() - 0.5) * amplitude).collect()
    }

    /// Synthetic stand-in for speech: bursts of noise with faint noise between them.
    fn bursts(rng: &mut Rng, count: usize, amplitude: f32) -> Vec<f32> {
        let mut word = |_| [noise(rng, 600, amplitude), noise(rng, 400, amplitude / 300.0)].concat();
        (0..count).flat_map(&mut word).collect()
    }

    fn cut(pieces: &[&[f32]], shape: Shape) -> Vec<Window> {
        let (mut segmenter, mut windows) = (Segmenter::new(Time::ZERO), Vec::new());
        for piece in pieces.iter().map(Some).chain([None]) {
            match piece {
                Some(piece) => segmenter.push(piece),
                None => segmenter.end(),
            }
            windows.extend(std::iter::from_fn(|| segmenter.pop(shape)));
        }
        windows
    }

    fn cut_all(audio: &[f32]) -> Vec<Window> {
        cut(&[audio], Shape::BRISK)
    }

    fn mixed_audio(rng: &mut Rng) -> Vec<f32> {
        let parts = (0..rng.usize(0..6)).flat_map(|_| {
            let size = rng.usize(0..45);
            match rng.u8(0..3) {
                0 => bursts(rng, size, 0.5),
                1 => noise(rng, size * 997, 0.1),
                _ => vec![0.0; size * 16_001],
            }
        });
        parts.collect()
    }

    #[test]
    fn windows_tile_the_audio_however_it_arrives() {
        for seed in 0..36 {
            let mut rng = Rng::with_seed(seed);
            let audio = mixed_audio(&mut rng);
            let (mut rest, mut pieces) = (&audio[..], Vec::new());
            while !rest.is_empty() {
                let (piece, tail) = rest.split_at(rng.usize(0..70_000).min(rest.len()));
                pieces.push(piece);
                rest = tail;
            }
            let live = Shape::BRISK.within(Length::from_millis(rng.u64(..30_000)));
            let shape = [Shape::BRISK, Shape::FULL, live][seed as usize % 3];
            let windows = cut(&pieces, shape);
            assert!(windows == cut(&[&audio], shape), "seed {seed}");

            let mut end = Time::ZERO;
            for window in &windows {
                assert!(window.span.start == end && window.span.end > end, "seed {seed}");
                assert!(Length::of(&window.samples) <= LONGEST_WINDOW, "seed {seed}");
                end = window.span.end;
            }
            assert_eq!(end.samples(), audio.len() as u64, "seed {seed}");
        }
    }

    #[test]
    fn pauses_shrink_and_times_map_back() {
        let audio = bursts(&mut Rng::with_seed(1), 60, 0.5);
        let windows = cut_all(&audio);
        assert!(windows.iter().map(|window| window.samples.len()).sum::<usize>() < audio.len() * 82 / 100);
        for window in &windows {
            assert!(!window.overlaps_next && (window.span.end.millis() - 1) % 1000 > 600, "ends in a pause");
            for (offset, sample) in window.samples.iter().enumerate() {
                let original = audio[window.true_time(offset).samples() as usize];
                assert!(sample * original >= 0.0, "offset {offset} maps to another sample");
            }
        }
    }

    #[test]
    fn a_quiet_speaker_beside_a_loud_one_is_kept_and_raised() {
        let mut rng = Rng::with_seed(2);
        let audio = [bursts(&mut rng, 6, 0.5), bursts(&mut rng, 6, 0.005), bursts(&mut rng, 6, 0.5)].concat();
        let window = &cut_all(&audio)[0];
        let burst = |second: u64| -> Vec<f32> {
            let is_inside =
                |offset| (100..500).contains(&window.true_time(offset).millis().wrapping_sub(second * 1000));
            (0..window.samples.len())
                .filter(|&offset| is_inside(offset))
                .map(|at| window.samples[at].abs())
                .collect()
        };
        let loud: f32 = burst(2).iter().sum();
        for second in 6..12 {
            assert_eq!(burst(second).len(), 400 * 16, "second {second} is kept");
            assert!(burst(second).iter().sum::<f32>() > loud / 5.0, "second {second} is raised");
        }
    }

    #[test]
    fn sound_without_pauses_gets_overlapping_windows() {
        let windows = cut_all(&noise(&mut Rng::with_seed(3), 50_000, 0.1));
        assert!(windows[0].overlaps_next);
        assert_eq!(windows[1].true_time(0), windows[0].span.end - frames(OVERLAP));
        assert_eq!(windows[0].true_time(windows[0].samples.len()), windows[0].span.end + frames(OVERLAP));
    }
}

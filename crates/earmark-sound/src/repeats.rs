//! Finds audio that has aired before. A fingerprint is the peaks of the spectrogram. Three in a row
//! that two recordings share suggest an alignment, and the peaks around them bear it out or not.

use std::collections::VecDeque;

use earmark_audio::{Length, Span, Time};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::classes::features::{FINE_BINS, STEP};

/// Below this, at 190 Hz, lie hum and what small loudspeakers lose.
const LOWEST_BIN: usize = 12;
/// A peak is the greatest within this many frames, and bins.
const REACH: (usize, usize) = (6, 24);
/// And has at least this share of the greatest power in the seconds before it, so that a codec's noise in a pause makes none.
const LEAST_SHARE: f32 = 1e-3;
const DECAY: f32 = 0.97;
const LEAST_POWER: f32 = 1e-7;
/// What a peak scores if the other recording lacks it, against 1 if it has it.
const MISS: f32 = -1.0;
/// An alignment is given up unless two of so many peaks on each side are shared.
const GLANCE: usize = 5;
/// An alignment is followed until its score has fallen this far.
const DROP: f32 = 12.0;
/// Of the peaks in a repeat. New speech over an old bed of music shares fewer.
const LEAST_MATCHED: f32 = 0.56;
const LEAST_SCORE: f32 = 12.0;
/// In frames: 5 s.
const SHORTEST: u32 = 250;
/// In frames: 8 s. Within less, it is the bars of a tune that repeat.
const LEAST_DISTANCE: u32 = 400;
/// In frames. No alignment reaches across this long without a peak.
const LONGEST_LULL: u32 = 200;
/// A sound starts before its first peak, and ends after its last.
const EDGE: Length = Length::from_millis(200);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Peak {
    frame: u32,
    bin: u8,
}

/// What a recording's audio is known by, whatever its level or codec.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Vec<(u32, u8)>", into = "Vec<(u32, u8)>")]
pub struct Fingerprint(Vec<Peak>);

/// Each peak's frames since the one before, which are few enough to take a byte.
impl From<Fingerprint> for Vec<(u32, u8)> {
    fn from(Fingerprint(peaks): Fingerprint) -> Self {
        let mut last = 0;
        peaks
            .into_iter()
            .map(|peak| (peak.frame - std::mem::replace(&mut last, peak.frame), peak.bin))
            .collect()
    }
}

impl From<Vec<(u32, u8)>> for Fingerprint {
    fn from(steps: Vec<(u32, u8)>) -> Self {
        let mut frame = 0u32;
        let peak = |(step, bin)| {
            frame = frame.saturating_add(step);
            Peak { frame, bin }
        };
        Self(steps.into_iter().map(peak).collect())
    }
}

/// Of three peaks. Times are coarse, since a copy's frames fall elsewhere.
fn key(peaks: &[Peak]) -> u32 {
    let gap = |at: usize| ((peaks[at + 1].frame - peaks[at].frame + 2) / 5).min(15) as u8;
    u32::from_le_bytes([peaks[0].bin, peaks[1].bin, peaks[2].bin, gap(0) << 4 | gap(1)])
}

fn time_of(frame: u32) -> Time {
    Time::from_samples(u64::from(frame) * STEP as u64)
}

/// `spans` in order, with those that touch made one.
pub fn merged(mut spans: Vec<Span>) -> Vec<Span> {
    spans.sort_by_key(|span| span.start);
    spans.dedup_by(|later, earlier| {
        let touches = later.start <= earlier.end + EDGE;
        earlier.end = if touches { earlier.end.max(later.end) } else { earlier.end };
        touches
    });
    spans
}

/// One recording's fingerprint, as it is taken. One that is deserialised can be compared, but not added to.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Repeats {
    print: Fingerprint,
    /// The first peak that begins each key.
    #[serde(skip)]
    firsts: FxHashMap<u32, u32>,
    /// How many peaks have been looked up among the earlier ones.
    #[serde(skip)]
    looked_up: usize,
    #[serde(skip)]
    own: Vec<Span>,
    /// The latest spectra, and the number of the next.
    #[serde(skip)]
    spectra: VecDeque<Vec<f32>>,
    frame: u32,
    loudest: f32,
}

impl From<Fingerprint> for Repeats {
    fn from(print: Fingerprint) -> Self {
        Self { frame: print.0.last().map_or(0, |peak| peak.frame), print, ..Self::default() }
    }
}

impl Repeats {
    pub(crate) fn resume_at(&mut self, time: Time) {
        self.spectra.clear();
        self.frame = self.frame.max((time.samples() / STEP as u64) as u32);
    }

    pub(crate) fn push(&mut self, powers: &[f32]) {
        // Tilted, or a voice would have nearly all its peaks in the lowest bins.
        self.spectra.push_back((LOWEST_BIN..FINE_BINS).map(|bin| powers[bin] * bin as f32 / 50.0).collect());
        self.frame += 1;
        self.loudest =
            self.spectra[self.spectra.len() - 1].iter().copied().fold(self.loudest * DECAY, f32::max);
        if self.spectra.len() > 2 * REACH.0 {
            let mut greatest = self.spectra[0].clone();
            for spectrum in &self.spectra {
                greatest.iter_mut().zip(spectrum).for_each(|(greatest, &power)| {
                    *greatest = if power > *greatest { power } else { *greatest }
                });
            }
            let floor = (LEAST_SHARE * self.loudest).max(LEAST_POWER);
            let is_peak = |&(at, &power): &(usize, &f32)| {
                power >= greatest[at]
                    && power > floor
                    && greatest[at.saturating_sub(REACH.1)..greatest.len().min(at + REACH.1 + 1)]
                        .iter()
                        .all(|&other| other <= power)
            };
            let frame = self.frame - 1 - REACH.0 as u32;
            // A steady tone is as great in one frame as in the next.
            let is_rising = |&(at, power): &(usize, &f32)| *power > 1.001 * self.spectra[0][at];
            let peaks = self.spectra[REACH.0].iter().enumerate().filter(is_peak).filter(is_rising);
            self.print.0.extend(peaks.map(|(at, _)| Peak { frame, bin: (LOWEST_BIN + at) as u8 }));
            self.spectra.pop_front();
        }
    }

    /// Whether it is long enough to hold a repeat.
    pub fn may_repeat(&self) -> bool {
        self.frame >= SHORTEST
    }

    /// The fingerprint so far.
    pub fn fingerprint(&self) -> &Fingerprint {
        &self.print
    }

    /// The stretches so far that repeat earlier ones of this recording, in order.
    pub fn own(&mut self) -> &[Span] {
        let peaks = &self.print.0;
        while let Some(triple) = peaks.get(self.looked_up..self.looked_up + 3) {
            let first = *self.firsts.entry(key(triple)).or_insert(self.looked_up as u32) as usize;
            let known = self.own.last().map_or(Time::ZERO, |last| last.end);
            if triple[0].frame >= peaks[first].frame + LEAST_DISTANCE && time_of(triple[0].frame) >= known {
                // What is known need not be followed back again, beyond enough to be sure.
                let from = peaks.partition_point(|peak| time_of(peak.frame + 4 * SHORTEST) < known);
                if let Some([_, repeat]) = follow((peaks, first), (&peaks[from..], self.looked_up - from)) {
                    self.own.push(repeat);
                    self.own = merged(std::mem::take(&mut self.own));
                }
            }
            self.looked_up += 1;
        }
        &self.own
    }

    /// Whether what is said in `span` repeats an earlier stretch of this recording.
    pub fn is_own_repeat(&mut self, span: Span) -> bool {
        self.own().iter().any(|repeat| repeat.holds(span.middle()))
    }

    /// The stretches that this recording shares with `other`, each as a span of this and one of that.
    /// Of several airings in this one, the first is given, and perhaps others. Call [`Repeats::own`] first.
    pub fn shared_with(&self, other: &Fingerprint) -> Vec<[Span; 2]> {
        let mut shared: Vec<[Span; 2]> = Vec::new();
        for (at, triple) in other.0.windows(3).enumerate() {
            if let Some(&first) = self.firsts.get(&key(triple))
                && !shared.iter().rev().take(8).any(|[ours, theirs]| {
                    theirs.holds(time_of(triple[0].frame))
                        && ours.holds(time_of(self.print.0[first as usize].frame))
                })
            {
                shared.extend(follow((&self.print.0, first as usize), (&other.0, at)));
            }
        }
        shared
    }
}

/// The spans of `a` and of `b` that are the same audio, if the peaks at the given places are.
fn follow((a, a_place): (&[Peak], usize), (b, b_place): (&[Peak], usize)) -> Option<[Span; 2]> {
    let shift = i64::from(a[a_place].frame) - i64::from(b[b_place].frame);
    // Peaks come in order, so the first of `a` that can match is never far from the last such.
    let mut first = a_place;
    let mut is_shared = |peak: &Peak| {
        let frame = i64::from(peak.frame) + shift;
        let is_early = |other: &&Peak| i64::from(other.frame) < frame - 2;
        first -= a[..first].iter().rev().take_while(|other| !is_early(other)).count();
        first += a[first..].iter().take_while(is_early).count();
        let mut near = a[first..].iter().take_while(|other| i64::from(other.frame) <= frame + 2);
        near.any(|other| other.bin.abs_diff(peak.bin) <= 1)
    };
    // Nearly all alignments are by chance, and share no more than the three peaks that suggested them.
    let (before, after) = (b[..b_place].iter().rev().take(GLANCE), b[b_place + 3..].iter().take(GLANCE));
    before.chain(after).filter(|peak| is_shared(peak)).nth(1)?;
    let mut reach = |peaks: &mut dyn Iterator<Item = &Peak>| {
        let (mut score, mut best, mut last) = (0.0, (0.0, b[b_place].frame), b[b_place].frame);
        for peak in peaks {
            score += if is_shared(peak) { 1.0 } else { MISS };
            if score < best.0 - DROP
                || std::mem::replace(&mut last, peak.frame).abs_diff(peak.frame) > LONGEST_LULL
            {
                break;
            }
            best = if score > best.0 { (score, peak.frame) } else { best };
        }
        best
    };
    let ((back, start), (forth, end)) =
        (reach(&mut b[..b_place].iter().rev()), reach(&mut b[b_place..].iter()));
    let span = |shift: i64| {
        let [start, end] = [start, end].map(|frame| time_of((i64::from(frame) + shift).max(0) as u32));
        Span::new(start, end).widened(EDGE)
    };
    let count =
        (b.partition_point(|peak| peak.frame <= end) - b.partition_point(|peak| peak.frame < start)) as f32;
    let least = count * (LEAST_MATCHED + MISS * (1.0 - LEAST_MATCHED));
    (back + forth >= least.max(LEAST_SCORE) && end - start >= SHORTEST).then(|| [span(shift), span(0)])
}

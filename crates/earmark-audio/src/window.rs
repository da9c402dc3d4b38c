//! Audio for one pass of a recogniser, and the way from its samples back to a recording's time.

use std::ops::Range;

use crate::{HOP, Length, Span, Time};

/// Samples on each side of a moment that say how quiet it is.
const QUIET_REACH: usize = 8 * HOP;

/// Audio for one pass of a recogniser.
#[derive(Clone, Debug, PartialEq)]
pub struct Window {
    /// The time that this window answers for. Each window's span starts where the last one's ends.
    pub span: Span,
    /// Levelled samples with pauses shortened. Empty if the span is digital silence.
    pub samples: Vec<f32>,
    /// Whether the samples run on past the span, into audio that the next window hears too.
    pub overlaps_next: bool,
    /// The true time of each 10 ms frame of `samples`.
    pub(crate) frame_times: Vec<Time>,
}

impl Window {
    /// The time in the recording of the sample at `offset` in this window.
    pub fn true_time(&self, offset: usize) -> Time {
        let frame = (offset / HOP).min(self.frame_times.len().saturating_sub(1));
        let start = self.frame_times.get(frame).copied().unwrap_or(self.span.start);
        start + Length::from_samples((offset - frame * HOP) as u64)
    }

    /// The offset of the first frame that starts at `time` or later; or the end of the samples.
    pub fn offset_of(&self, time: Time) -> usize {
        (self.frame_times.partition_point(|&start| start < time) * HOP).min(self.samples.len())
    }

    /// When a sound that lies within `offsets` was made. If a pause was cut there, it is on the longer side.
    pub fn true_span(&self, offsets: Range<usize>) -> Span {
        let hop = Length::from_samples(HOP as u64);
        let frames =
            self.frame_times.get(offsets.start / HOP..offsets.end.div_ceil(HOP).min(self.frame_times.len()));
        match frames.unwrap_or_default().chunk_by(|a, b| *a + hop == *b).max_by_key(|run| run.len()) {
            Some(run) => Span::new(run[0], run[run.len() - 1] + hop),
            None => Span::new(self.true_time(offsets.start), self.true_time(offsets.end)),
        }
    }

    /// `offsets` in consecutive pieces of about `length`, each ending at a quiet moment.
    pub fn pieces(&self, offsets: Range<usize>, length: Length) -> Vec<Range<usize>> {
        let count = (offsets.len() as f64 / length.samples() as f64).round().max(1.0) as usize;
        let (step, mut edges) = (offsets.len() / count, vec![offsets.start]);
        let energy = |at: usize| -> f32 {
            self.samples[at.saturating_sub(QUIET_REACH)..].iter().take(2 * QUIET_REACH).map(|x| x * x).sum()
        };
        for nominal in (1..count).map(|piece| offsets.start + piece * step) {
            let near = ((nominal - step / 4).next_multiple_of(HOP)..nominal + step / 4).step_by(2 * HOP);
            edges
                .extend(near.map(|at| (at, energy(at))).min_by(|a, b| a.1.total_cmp(&b.1)).map(|(at, _)| at));
        }
        edges.push(offsets.end);
        edges.windows(2).map(|pair| pair[0]..pair[1]).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Ten seconds, of which the first is followed by a pause that was cut.
    fn window() -> Window {
        let frame_times =
            (0..1000).map(|frame| Time::from_millis(10 * frame + if frame < 100 { 0 } else { 5000 }));
        let samples = (0..160_000).map(|at| if (88_000..92_000).contains(&at) { 0.0 } else { 0.5 }).collect();
        Window { span: Span::default(), samples, overlaps_next: false, frame_times: frame_times.collect() }
    }

    #[test]
    fn a_sound_does_not_reach_across_a_pause() {
        let millis = |span: Span| (span.start.millis(), span.end.millis());
        assert_eq!(millis(window().true_span(15_200..19_200)), (6000, 6200));
        assert_eq!(millis(window().true_span(12_800..16_800)), (800, 1000));
        assert_eq!(window().offset_of(Time::from_millis(3000)), 16_000);
    }

    #[test]
    fn pieces_meet_where_it_is_quiet() {
        let pieces = window().pieces(0..160_000, Length::from_millis(5000));
        assert!(matches!(&pieces[..], [a, b] if (88_000..92_000).contains(&a.end) && *b == (a.end..160_000)));
    }
}

//! Speech, music, noise and silence.

pub(crate) mod features;
mod measurer;
mod model;
mod sorter;
mod svm;

use earmark_audio::{Length, Span};
use serde::{Deserialize, Serialize};

use crate::{Repeats, Waveform, merged};
pub use model::{ClassModel, Labelled};
pub use sorter::{Second, Sorter};

/// No shorter piece is cut off a segment.
const SLIVER: Length = Length::from_millis(400);

/// A kind of sound.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SoundClass {
    /// Talk, with its short pauses, over music or noise too.
    Speech,
    /// Playing or singing.
    Music,
    /// Any other sound.
    Noise,
    /// Next to nothing.
    #[default]
    Silence,
}

/// A stretch of one kind of sound.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Segment {
    /// When.
    pub span: Span,
    /// What it is.
    pub class: SoundClass,
    /// Whether the same audio has aired before.
    pub is_repeat: bool,
}

impl Segment {
    /// `classes`, divided where `repeats` begin and end. Both are in order.
    pub fn all(classes: &[(Span, SoundClass)], repeats: &[Span]) -> Vec<Self> {
        let mut segments = Vec::new();
        for &(whole, class) in classes {
            let first = repeats.partition_point(|repeat| repeat.end <= whole.start);
            let within =
                repeats[first..].iter().take_while(|repeat| repeat.start < whole.end).map(|repeat| {
                    let [from_start, to_end] =
                        [repeat.start.distance(whole.start), repeat.end.distance(whole.end)]
                            .map(|gap| gap < SLIVER);
                    Span::new(
                        if from_start { whole.start } else { repeat.start },
                        if to_end { whole.end } else { repeat.end },
                    )
                    .within(whole)
                });
            let within = merged(within.filter(|part| part.length() >= SLIVER).collect()).into_iter();
            let edges: Vec<_> = [whole.start]
                .into_iter()
                .chain(within.flat_map(|it| [it.start, it.end]))
                .chain([whole.end])
                .collect();
            let parts = edges.windows(2).enumerate().filter(|(_, pair)| pair[0] < pair[1]);
            segments.extend(parts.map(|(place, pair)| Self {
                span: Span::new(pair[0], pair[1]),
                class,
                is_repeat: place % 2 == 1,
            }));
        }
        segments
    }
}

/// What has been learnt of one recording's sound.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Survey {
    /// Its stretches of each class, in order. They leave out any time that had no audio.
    pub classes: Vec<(Span, SoundClass)>,
    /// Its fingerprint, and where it repeats itself.
    pub repeats: Repeats,
    /// Its outline.
    pub waveform: Waveform,
}

impl Survey {
    fn add(&mut self, span: Span, class: SoundClass) {
        match self.classes.last_mut() {
            Some((last, its)) if *its == class && last.end == span.start => last.end = span.end,
            _ => self.classes.push((span, class)),
        }
    }
}

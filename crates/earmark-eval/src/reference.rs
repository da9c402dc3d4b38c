//! What was really said, and where.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use earmark_audio::{Length, Span, Time};

use unicode_normalization::UnicodeNormalization;

use crate::nist_name;

/// A hit's middle may lie this far outside the words, and a phrase's words this far apart.
pub const TOLERANCE: Length = Length::from_millis(500);

/// A term that was searched for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Term {
    /// Its id in a kwlist; otherwise its text.
    pub id: String,
    /// As it was typed.
    pub text: String,
    /// The group that it is also scored in, if any.
    pub group: Option<String>,
}

/// A recording's name, and a channel of it counted from 1.
pub(crate) type Channel = (String, u32);

/// The places where some terms were spoken.
#[derive(Clone, Debug, Default)]
pub struct Reference {
    pub(crate) terms: Vec<Term>,
    /// The parts of each channel that are scored. A hit must lie wholly inside one.
    pub(crate) excerpts: BTreeMap<Channel, Vec<Span>>,
    /// Whether hits in other recordings are dropped. Otherwise they show that the wrong files were given.
    pub(crate) is_subset: bool,
    /// The seconds of audio, each of which is one trial for each term.
    pub(crate) trials: f64,
    /// By the term's place in `terms`.
    pub(crate) spoken: HashMap<(usize, Channel), Vec<Span>>,
    /// Where a wrong hit counts neither way: for one term, or with none for all.
    pub(crate) unscored: HashMap<(Option<usize>, Channel), Vec<Span>>,
    /// A longer hit is never right.
    pub(crate) longest_hit: Option<Length>,
}

impl Reference {
    /// The terms.
    pub fn terms(&self) -> &[Term] {
        &self.terms
    }

    /// How long the scored audio is.
    pub fn length(&self) -> Length {
        Length::from_seconds(self.trials)
    }

    /// Whether the term at `term` in [`Self::terms`] was spoken at `time` in `recording`.
    pub fn is_spoken(&self, term: usize, recording: &str, time: Time) -> bool {
        self.channel(recording, None)
            .is_some_and(|channel| holds(self.spoken.get(&(term, channel.clone())), time))
    }

    /// Whether a wrong hit there counts neither way; with no `term`, whether that is so for any.
    pub fn is_unscored(&self, term: Option<usize>, recording: &str, time: Time) -> bool {
        self.channel(recording, None).is_some_and(|channel| self.is_unscored_in(term, channel, time))
    }

    pub(crate) fn is_unscored_in(&self, term: Option<usize>, channel: &Channel, time: Time) -> bool {
        [term, None].into_iter().any(|term| holds(self.unscored.get(&(term, channel.clone())), time))
    }

    /// The channel that a hit names by a path, a file's name or its stem. With no number, the first.
    pub(crate) fn channel(&self, recording: &str, number: Option<u32>) -> Option<&Channel> {
        let recording = &composed(recording);
        let file_name = Path::new(recording).file_name().map(|name| name.to_string_lossy().into_owned());
        let stem = Path::new(recording).file_stem().map(|name| name.to_string_lossy().into_owned());
        [Some(recording.to_owned()), file_name, stem, Some(nist_name(recording))]
            .into_iter()
            .flatten()
            .find_map(|name| {
                let wanted = (name.clone(), number.unwrap_or(0))..=(name, number.unwrap_or(u32::MAX));
                self.excerpts.range(wanted).next().map(|(channel, _)| channel)
            })
    }

    pub(crate) fn scores(&self, channel: &Channel, span: Span) -> bool {
        self.excerpts
            .get(channel)
            .into_iter()
            .flatten()
            .any(|excerpt| excerpt.start <= span.start && span.end <= excerpt.end)
    }
}

/// `text` with its accents composed. Some systems store them apart, above all in file names.
pub(crate) fn composed(text: &str) -> String {
    text.nfc().collect()
}

/// Whether a hit whose middle is at `time` can be of the words at `span`.
pub(crate) fn is_within(span: Span, time: Time) -> bool {
    let span = span.widened(TOLERANCE);
    (span.start..=span.end).contains(&time)
}

fn holds(spans: Option<&Vec<Span>>, time: Time) -> bool {
    spans.into_iter().flatten().any(|&span| is_within(span, time))
}

use std::sync::Arc;

use earmark_audio::Span;

use crate::Evidence;

/// A place where a term was probably spoken.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The term, as it was typed.
    pub query: Arc<str>,
    /// When it was spoken.
    pub span: Span,
    /// The probability that the hit is right.
    pub score: f32,
    /// The recogniser's own words for it.
    pub heard: String,
    /// The words that it heard just before.
    pub before: String,
    /// And just after.
    pub after: String,
    /// Whether `heard` is written straight after `before`, and `after` straight after it, with no space.
    pub is_joined: [bool; 2],
    /// The code of the language that it was heard in.
    pub language: Arc<str>,
    /// The form or alias of the term that matched, as spoken words.
    pub form: String,
    /// How many words were heard for it.
    pub(crate) word_count: usize,
    /// Why it has its score.
    pub evidence: Evidence,
    /// For a hit that was found without a lattice, in place of that: its HMM's confidence, and any measure by DTW.
    pub acoustic: Option<(f32, Option<f32>)>,
}

impl Hit {
    /// The heard words with those around them.
    pub fn context(&self) -> String {
        self.surroundings().join(&self.heard)
    }

    /// `before` and `after`, each with any space that parts it from `heard`.
    pub fn surroundings(&self) -> [String; 2] {
        let gap = |side: usize, words: &str| if self.is_joined[side] || words.is_empty() { "" } else { " " };
        [format!("{}{}", self.before, gap(0, &self.before)), format!("{}{}", gap(1, &self.after), self.after)]
    }
}

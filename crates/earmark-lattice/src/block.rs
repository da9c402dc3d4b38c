use std::sync::{Arc, LazyLock};

use arrayvec::ArrayVec;
use earmark_audio::Span;
use serde::{Deserialize, Serialize};

use crate::{SlotKind, Token, Vocabulary};

/// A slot keeps at most this many tokens.
pub const MOST_CHOICES: usize = 6;
/// It keeps none that is more than this many nats less likely than its best.
const BEAM: f32 = 8.0;
const STEPS_PER_NAT: f32 = 16.0;

/// A token that may have been spoken in a slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Choice {
    /// Which token.
    pub token: Token,
    /// The negated log probability, in sixteenths of a nat.
    pub(crate) cost: u8,
}

impl Choice {
    /// A choice with `log_prob` in natural logs, rounded as it is stored.
    pub fn new(token: Token, log_prob: f32) -> Self {
        Self { token, cost: (-log_prob * STEPS_PER_NAT).round() as u8 }
    }

    /// The token's probability, as a natural log.
    pub fn log_prob(self) -> f32 {
        -f32::from(self.cost) / STEPS_PER_NAT
    }
}

/// One moment of a lattice.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Slot {
    /// When. Slots are in order. Time between them is a pause, or steady sound that was left out.
    pub span: Span,
    /// The likeliest tokens, best first. Never empty.
    pub choices: ArrayVec<Choice, MOST_CHOICES>,
}

impl Slot {
    /// Keeps the likeliest of `log_probs`, which holds a natural log for every token.
    pub fn pruned(span: Span, log_probs: &[f32]) -> Self {
        let best = log_probs.iter().copied().fold(f32::MIN, f32::max);
        let mut likely: Vec<_> =
            (0..).zip(log_probs).filter(|&(_, &log_prob)| log_prob >= best - BEAM).collect();
        likely.sort_by(|a, b| b.1.total_cmp(a.1));
        let choices =
            likely.iter().take(MOST_CHOICES).map(|&(token, &log_prob)| Choice::new(token, log_prob));
        Self { span, choices: choices.collect() }
    }

    /// The likeliest token.
    pub fn best(&self) -> Choice {
        self.choices[0]
    }
}

/// What became of a block's time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Coverage {
    /// The recogniser heard it.
    Heard,
    /// It is silent, and the recogniser was spared it.
    Skipped,
    /// The recording has no audio for it.
    Damaged,
    /// There may have been speech, but nothing listened.
    NotListened,
    /// It is surely music without speech, and the recogniser was spared it.
    Music,
    /// Likewise, noise.
    Noise,
}

/// A stretch of a recording. Each block starts where the one before ends.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Block {
    /// The time that the block accounts for.
    pub span: Span,
    /// What became of that time. Only a heard block has slots.
    pub coverage: Coverage,
    /// The language that it was heard as, as an ISO 639 code such as `ko`. It is empty if no model heard it.
    pub language: Arc<str>,
    /// The model that heard it, and that model's tokens.
    pub vocabulary: Arc<Vocabulary>,
    /// The time of day at its start, in milliseconds since the Unix epoch, where known.
    pub unix_millis: Option<i64>,
    /// The lattice.
    pub slots: Vec<Slot>,
}

impl Block {
    /// Whether its best path holds any text.
    pub fn has_words(&self) -> bool {
        self.slots.iter().any(|slot| !self.vocabulary.tokens[slot.best().token as usize].is_empty())
    }

    /// A block with no slots, and so no language and no model.
    pub fn empty(span: Span, coverage: Coverage) -> Self {
        static NONE: LazyLock<Arc<Vocabulary>> = LazyLock::new(|| {
            Arc::new(Vocabulary { model: String::new(), slot_kind: SlotKind::Step, tokens: Vec::new() })
        });
        Self {
            span,
            coverage,
            language: "".into(),
            vocabulary: NONE.clone(),
            unix_millis: None,
            slots: Vec::new(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pruning_keeps_the_likeliest_tokens_in_order() {
        let slot = Slot::pruned(Span::default(), &[-3.0, -40.0, -0.06, -5.5]);
        let kept: Vec<_> = slot.choices.iter().map(|choice| (choice.token, choice.log_prob())).collect();
        assert_eq!(kept, [(2, -0.0625), (0, -3.0), (3, -5.5)]);
        assert_eq!(Slot::pruned(Span::default(), &[-4.6; 100]).choices.len(), MOST_CHOICES);
    }
}

//! One window's way through the models, to its blocks.

use std::ops::Range;
use std::sync::Arc;

use earmark_audio::{Span, Window};
use earmark_lattice::{Block, Coverage, Slot};
use earmark_models::{Decoded, LanguageChoice, TimedToken, Whisper};

use crate::detection::Expected;
use crate::models::Models;
use crate::routing::{Part, Router, State};
use crate::shortfall::Shortfall;

/// What was heard in a window.
pub(crate) struct Recognised {
    /// They tile the window's span.
    pub blocks: Vec<Block>,
    pub shortfall: Shortfall,
}

/// A window that has been through all but Whisper's decoder.
pub(crate) struct Recognition {
    window: Window,
    parts: Vec<Part>,
    shortfall: Shortfall,
}

impl Recognition {
    pub fn begin(models: &Models, window: Window, expected: &Expected) -> Self {
        let (is_fixed, expected) = (expected.is_fixed, &expected.language);
        let mut shortfall = Shortfall::default();
        let parts = Router { models, window: &window, expected, is_fixed, shortfall: &mut shortfall }.parts();
        Self { window, parts, shortfall }
    }

    /// For a window that is known to be speech in `language`, whatever it sounds like.
    pub fn in_language(models: &Models, window: Window, language: &Arc<str>) -> Self {
        let (mut shortfall, choice) = (Shortfall::default(), LanguageChoice::Fixed(language.clone()));
        let part =
            Router { models, window: &window, expected: language, is_fixed: true, shortfall: &mut shortfall }
                .hear_as(0..window.samples.len(), choice, true);
        Self { window, parts: vec![part], shortfall }
    }

    /// A model whose decoder it waits for.
    pub fn awaited(&self) -> Option<&Arc<Whisper>> {
        self.parts.iter().find_map(|part| match &part.state {
            State::Encoded(model, _) => Some(model),
            State::Heard(_) => None,
        })
    }

    /// Decodes all of `batch` together.
    pub fn finish_all(mut batch: Vec<Self>) -> Vec<Recognised> {
        while let Some(model) = batch.iter().find_map(Self::awaited).cloned() {
            let (mut places, mut passages) = (Vec::new(), Vec::new());
            for (window, Self { parts, .. }) in batch.iter_mut().enumerate() {
                for (part, Part { state, .. }) in parts.iter_mut().enumerate() {
                    match std::mem::replace(
                        state,
                        State::Heard(Block::empty(Span::default(), Coverage::Heard)),
                    ) {
                        State::Encoded(its, passage) if Arc::ptr_eq(&its, &model) => {
                            places.push((window, part));
                            passages.push(*passage);
                        }
                        other => *state = other,
                    }
                }
            }
            for ((window, part), hearing) in places.into_iter().zip(model.hear(passages)) {
                batch[window].take(part, &model, hearing);
            }
        }
        batch.into_iter().map(Self::into_blocks).collect()
    }

    fn take(&mut self, part: usize, model: &Whisper, Decoded { language, tokens, lost }: Decoded) {
        let Part { samples: whole, state } = &mut self.parts[part];
        let span = |samples: Range<usize>| {
            self.window.true_span(whole.start + samples.start..whole.start + samples.end)
        };
        lost.into_iter().for_each(|samples| self.shortfall.lose(span(samples)));
        let slots = tokens
            .into_iter()
            .map(|TimedToken { samples, slot }| Slot { span: span(samples), ..slot })
            .collect();
        let empty = Block::empty(Span::default(), Coverage::Heard);
        *state = State::Heard(Block { language, vocabulary: model.vocabulary().clone(), slots, ..empty });
    }

    fn into_blocks(self) -> Recognised {
        let Self { window, parts, shortfall } = self;
        let edge = |offset: usize| match offset {
            0 => window.span.start,
            _ if offset == window.samples.len() => window.span.end,
            _ => window.true_time(offset).clamp(window.span.start, window.span.end),
        };
        let block = |Part { samples, state }| match state {
            State::Heard(block) => Block { span: Span::new(edge(samples.start), edge(samples.end)), ..block },
            State::Encoded(..) => unreachable!("every part has been decoded"),
        };
        // A part that lies wholly in an overlap is the neighbouring window's to hear.
        let blocks = parts.into_iter().map(block).filter(|block| block.span.start < block.span.end).collect();
        Recognised { blocks, shortfall }
    }
}

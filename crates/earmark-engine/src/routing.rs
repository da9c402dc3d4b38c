//! Divides a window among the recognisers.
//!
//! The English model is quick, invents nothing, and is plainly lost in another language, so where
//! English is expected it goes first, and the detector is asked only about what it was unsure of.
//! Whisper would translate a stray language with confidence, so there the detector goes first.

use std::ops::Range;
use std::sync::Arc;

use earmark_audio::{Length, SAMPLE_RATE, Span, Window};
use earmark_lattice::{Block, Coverage, Word, WordReader};
use earmark_models::{Encoded, LanguageChoice, Parakeet, Whisper};

use crate::detection::{PLAIN, Piece, Verdict, foreign_runs, may_be_a_name, survey};
use crate::models::{ENGLISH, Models, Recogniser};
use crate::shortfall::Shortfall;

/// So many words in a row, each this sure and with so many letters in all, are English.
const ANCHOR_WORDS: usize = 3;
const ANCHOR_CONFIDENCE: f32 = 0.7;
const ANCHOR_LETTERS: usize = 10;
/// In samples. Less than this tells no language, and English that is so short is taken for chance.
const SHORTEST_TURN: usize = 5 * SAMPLE_RATE as usize / 2;
/// At a window's edge, less is enough where another language is expected.
const SHORTEST_EDGE: usize = 4 * SAMPLE_RATE as usize / 5;

/// Consecutive samples of a window that are in one language.
pub(crate) struct Part {
    pub samples: Range<usize>,
    pub state: State,
}

pub(crate) enum State {
    /// Its span is not yet set.
    Heard(Block),
    /// It waits for the decoder.
    Encoded(Arc<Whisper>, Box<Encoded>),
}

pub(crate) struct Router<'a> {
    pub models: &'a Models,
    pub window: &'a Window,
    pub expected: &'a Arc<str>,
    pub is_fixed: bool,
    pub shortfall: &'a mut Shortfall,
}

impl Router<'_> {
    /// The parts, which tile the window.
    pub fn parts(&mut self) -> Vec<Part> {
        let whole = 0..self.window.samples.len();
        if !self.models.is_whispered(self.expected) {
            return self.english_first();
        }
        let pieces = self.survey(whole.clone());
        if self.is_fixed {
            for piece in &pieces {
                if let Some(other) = piece.language(PLAIN).filter(|other| *other != self.expected) {
                    self.shortfall.mishear(other, self.length(&piece.samples));
                }
            }
            return vec![self.hear(whole, LanguageChoice::Fixed(self.expected.clone()), &pieces)];
        }
        if pieces.iter().any(|piece| piece.verdict() == Verdict::English)
            && !self.models.is_whispered(ENGLISH)
        {
            return self.english_first();
        }
        self.by_language(whole, &pieces, self.expected.clone())
    }

    /// Nothing, if there is no detector: with a fixed language, one is not needed.
    fn survey(&self, samples: Range<usize>) -> Vec<Piece> {
        self.models.detector().map(|detector| survey(&detector, self.window, samples)).unwrap_or_default()
    }

    fn english_first(&mut self) -> Vec<Part> {
        let whole = 0..self.window.samples.len();
        let english = self.hear(whole.clone(), LanguageChoice::Fixed(ENGLISH.into()), &[]);
        let State::Heard(block) = &english.state else { return vec![english] };
        let others = self.foreign_stretches(&WordReader::read_all([block]));
        if self.is_fixed {
            for (stretch, language, _) in others {
                self.shortfall.mishear(&language, self.length(&stretch));
            }
            return vec![english];
        }
        let english = |samples: Range<usize>| {
            let mut block = block.clone();
            let last = whole.end - 1;
            block.slots.retain(|slot| samples.contains(&self.window.offset_of(slot.span.middle()).min(last)));
            (!samples.is_empty()).then_some(Part { samples, state: State::Heard(block) })
        };
        let edges = others.iter().flat_map(|(stretch, ..)| [stretch.start, stretch.end]);
        let edges: Vec<_> = [0].into_iter().chain(edges).chain([whole.end]).collect();
        let mut parts: Vec<_> = edges.chunks(2).filter_map(|pair| english(pair[0]..pair[1])).collect();
        for (stretch, language, pieces) in others {
            parts.extend(self.by_language(stretch, &pieces, language));
        }
        parts.sort_by_key(|part| part.samples.start);
        parts
    }

    /// The samples that are not English, though Parakeet wrote `words`; each with its language and its pieces.
    fn foreign_stretches(&mut self, words: &[Word]) -> Vec<(Range<usize>, Arc<str>, Vec<Piece>)> {
        let (whole, mut found) = (0..self.window.samples.len(), Vec::new());
        for stretch in unsure_stretches(self.window, words) {
            let goes_on =
                **self.expected != *ENGLISH && (stretch.start == whole.start || stretch.end == whole.end);
            if stretch.len() < if goes_on { SHORTEST_EDGE } else { SHORTEST_TURN } {
                continue;
            }
            if let Err(cause) = self.models.detector()
                && stretch == whole
                && words.len() >= ANCHOR_WORDS
            {
                self.shortfall.lack_model("", self.length(&stretch), cause);
            }
            let is_amid_english = **self.expected == *ENGLISH && stretch != whole;
            let pieces = self.survey(stretch);
            let verdict = |piece: &Piece| match is_amid_english
                && may_be_a_name(piece.samples.len(), piece.guess.best())
            {
                true => Verdict::Unclear,
                false => piece.verdict(),
            };
            for (run, language) in foreign_runs(&Vec::from_iter(pieces.iter().map(verdict)), self.expected) {
                found.push((
                    pieces[run.start].samples.start..pieces[run.end - 1].samples.end,
                    language,
                    pieces[run].to_vec(),
                ));
            }
        }
        found
    }

    /// Divides `samples` where its `pieces` plainly change language. What is plain to the detector
    /// stands, since the large model can take clear Japanese for Korean.
    fn by_language(&mut self, samples: Range<usize>, pieces: &[Piece], otherwise: Arc<str>) -> Vec<Part> {
        let mut turns: Vec<(usize, &Arc<str>)> = Vec::new();
        for (at, piece) in pieces.iter().enumerate() {
            let least = if piece.verdict() == Verdict::English { 0.0 } else { PLAIN };
            let language = piece.language(least).filter(|language| self.models.is_whispered(language));
            if let Some(language) =
                language.filter(|language| turns.last().is_none_or(|last| last.1 != *language))
            {
                turns.push((if turns.is_empty() { 0 } else { at }, language));
            }
        }
        if turns.is_empty() {
            return vec![self.hear(samples, LanguageChoice::Expected(otherwise), pieces)];
        }
        let ends: Vec<_> = turns.iter().skip(1).map(|&(first, _)| first).chain([pieces.len()]).collect();
        let part = |((first, language), end): ((usize, &Arc<str>), usize)| {
            let samples = pieces[first].samples.start..pieces[end - 1].samples.end;
            self.hear(samples, LanguageChoice::Fixed(language.clone()), &pieces[first..end])
        };
        turns.into_iter().zip(ends).map(part).collect()
    }

    /// `pieces` are those of `samples`, if they were surveyed. Parakeet is only given whole windows.
    fn hear(&mut self, samples: Range<usize>, choice: LanguageChoice, pieces: &[Piece]) -> Part {
        let has_speech = pieces.iter().any(|piece| piece.language(PLAIN) == Some(choice.code()));
        self.hear_as(samples, choice, has_speech)
    }

    /// Unless it is told that `samples` have speech, Whisper takes a lone word for its own invention.
    pub fn hear_as(&mut self, samples: Range<usize>, choice: LanguageChoice, has_speech: bool) -> Part {
        let language = choice.code();
        let state = match self.models.recogniser(language) {
            Ok(Recogniser::Parakeet(model)) => State::Heard(english_block(&model, self.window)),
            Ok(Recogniser::Whisper(model)) => {
                let passage =
                    Box::new(model.encode(&self.window.samples[samples.clone()], choice, has_speech));
                State::Encoded(model, passage)
            }
            Err(error) => {
                self.shortfall.lack_model(language, self.length(&samples), error);
                State::Heard(Block::empty(Span::default(), Coverage::NotListened))
            }
        };
        Part { samples, state }
    }

    fn length(&self, samples: &Range<usize>) -> Length {
        self.window.true_time(samples.end).since(self.window.true_time(samples.start))
    }
}

fn english_block(model: &Parakeet, window: &Window) -> Block {
    let (language, vocabulary) = (ENGLISH.into(), model.vocabulary().clone());
    Block {
        language,
        vocabulary,
        slots: model.recognise(window),
        ..Block::empty(window.span, Coverage::Heard)
    }
}

/// The samples between the turns of sure English in `words`.
fn unsure_stretches(window: &Window, words: &[Word]) -> Vec<Range<usize>> {
    let is_anchor = |run: &&[Word]| {
        run.iter().all(|word| word.confidence >= ANCHOR_CONFIDENCE)
            && run.iter().map(|word| word.text.len()).sum::<usize>() >= ANCHOR_LETTERS
    };
    let mut turns: Vec<Range<usize>> = Vec::new();
    for run in words.windows(ANCHOR_WORDS).filter(is_anchor) {
        let [start, end] =
            [run[0].span.start, run[ANCHOR_WORDS - 1].span.end].map(|time| window.offset_of(time));
        match turns.last_mut().filter(|last| start < last.end + SHORTEST_TURN) {
            Some(last) => last.end = end,
            None => turns.push(start..end),
        }
    }
    turns.retain(|turn| turn.len() >= SHORTEST_TURN.min(window.samples.len() / 2));
    let edges = turns.iter().flat_map(|turn| [turn.start, turn.end]);
    let edges: Vec<_> = [0].into_iter().chain(edges).chain([window.samples.len()]).collect();
    edges.chunks(2).map(|pair| pair[0]..pair[1]).collect()
}

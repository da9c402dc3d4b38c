//! Greedy decoding of several windows in step, keeping each step's rivals.

use std::sync::Arc;

use earmark_audio::Span;
use earmark_lattice::{Slot, Token};
use rten_simd::SimdOp;
use rten_vecmath::LogSoftmax;

use super::decoder::Memory;
use super::{Guess, LanguageChoice, Whisper};

/// A run of tokens is a loop once it has come this many times in a row, and the repeats fill this
/// many tokens. People say "no, no, no", but not for long.
const LOOP_TURNS: usize = 3;
const LOOP_TOKENS: usize = 14;

/// What the decoder made of one window.
pub(super) struct Writing {
    pub memory: Memory,
    choice: LanguageChoice,
    pub guess: Guess,
    pub language: Arc<str>,
    /// Tokens that must still be given to the decoder, last first. With none, it has finished.
    unfed: Vec<Token>,
    /// Whether it was stopped, in a loop or for want of room.
    pub was_stopped: bool,
    /// With no times yet.
    pub slots: Vec<Slot>,
    /// For each slot, and for the step after the last: [`Memory::attention`].
    pub attention: Vec<Vec<Vec<f32>>>,
}

impl Whisper {
    pub(super) fn write(&self, windows: impl Iterator<Item = (Memory, LanguageChoice)>) -> Vec<Writing> {
        let begin = |(memory, choice)| Writing {
            memory,
            choice,
            guess: Guess::default(),
            language: "en".into(),
            unfed: vec![self.config.start],
            was_stopped: false,
            slots: Vec::new(),
            attention: Vec::new(),
        };
        let mut writings: Vec<_> = windows.map(begin).collect();
        loop {
            let mut active: Vec<_> =
                writings.iter_mut().filter(|writing| !writing.unfed.is_empty()).collect();
            let mut fed: Vec<_> =
                active.iter_mut().filter_map(|it| Some((&mut it.memory, it.unfed.pop()?))).collect();
            if fed.is_empty() {
                return writings;
            }
            let states = self.decoder.step(&mut fed);
            // Prompts are all of one length, and what is predicted inside one is not needed.
            if active[0].unfed.is_empty() {
                for (writing, logits) in active.into_iter().zip(self.decoder.logits(&states)) {
                    match writing.memory.length {
                        1 => self.prompt(writing, logits),
                        _ => self.extend(writing, logits),
                    }
                }
            }
        }
    }

    fn prompt(&self, writing: &mut Writing, logits: Vec<f32>) {
        writing.guess = Guess::new(&self.config, logits);
        let language = writing.choice.choose(&writing.guess);
        writing.unfed.extend(self.config.task.iter().rev());
        if let Some((code, token)) = self.config.languages.iter().find(|(code, _)| **code == *language) {
            writing.language = code.clone();
            writing.unfed.push(*token);
        }
    }

    fn ends_in_character(&self, slots: &[Slot]) -> bool {
        let last = slots[slots.len().saturating_sub(3)..].iter();
        let bytes: Vec<u8> =
            last.flat_map(|slot| &self.vocabulary.tokens[slot.best().token as usize]).copied().collect();
        let stray = bytes.utf8_chunks().last().map_or(&[][..], |chunk| chunk.invalid());
        str::from_utf8(stray).is_err_and(|error| error.error_len().is_none())
    }

    fn extend(&self, writing: &mut Writing, mut logits: Vec<f32>) {
        logits.truncate(self.config.end as usize + 1);
        for &token in self.config.suppressed.iter().filter(|&&token| token < self.config.end) {
            logits[token as usize] = -1e4;
        }
        // A character that has been begun must be finished, and no other has a middle.
        let is_in_character = self.ends_in_character(&writing.slots);
        for (logit, _) in
            logits.iter_mut().zip(&self.continues_character).filter(|(_, it)| **it != is_in_character)
        {
            *logit = -1e4;
        }
        let slot = Slot::pruned(Span::default(), LogSoftmax::new_mut(&mut logits).dispatch());
        writing.attention.push(std::mem::take(&mut writing.memory.attention));
        let token = slot.best().token;
        if token == self.config.end || writing.memory.length == self.config.sizes.max_target_positions {
            writing.was_stopped = token != self.config.end;
            return;
        }
        writing.slots.push(slot);
        let tokens: Vec<_> = writing.slots.iter().map(|slot| slot.best().token).collect();
        match length_before_loop(&tokens) {
            Some(length) => {
                writing.was_stopped = true;
                writing.slots.truncate(length);
                writing.attention.truncate(length + 1);
            }
            None => writing.unfed.push(token),
        }
    }
}

/// If `tokens` end in a loop, how many there are up to the end of its first turn.
fn length_before_loop(tokens: &[Token]) -> Option<usize> {
    (1..=tokens.len() / LOOP_TURNS).find_map(|period| {
        let repeated =
            tokens.iter().rev().zip(tokens.iter().rev().skip(period)).take_while(|(a, b)| a == b).count();
        (repeated >= LOOP_TOKENS.max((LOOP_TURNS - 1) * period)).then(|| tokens.len() - repeated)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_loop_is_cut_to_its_first_turn_and_a_repetition_is_not() {
        let cases =
            [(1, 5, None), (1, 15, Some(3)), (3, 4, None), (3, 6, Some(5)), (20, 2, None), (20, 3, Some(22))];
        for (period, turns, expected) in cases {
            let tokens: Vec<Token> =
                [100, 101].into_iter().chain((0..period).cycle().take(turns * period as usize)).collect();
            assert_eq!(length_before_loop(&tokens), expected, "{turns} turns of {period}");
        }
    }
}

//! How like a form some heard words are: the evidence that needs no lattice, which an index holds.

use smallvec::SmallVec;

use crate::english::{LETTER_COSTS, PHONE_COSTS, Pronounced, is_number_word, is_vowel};
use crate::form::{Ending, Form, Keys};
use crate::heard::Doubt;
use crate::spoken::{Spoken, said};

/// Stands for the frequency of no word at all, above that of any.
pub(crate) const NO_WORD: f32 = 7.0;

/// A name may have other spellings if it has this many letters.
pub const SHORTEST_NAME: usize = 5;
/// It must also be this rare. The others are at most this common, and differ in sound by no more
/// than an unstressed vowel.
const RARE_NAME_ZIPF: f32 = 3.5;
const COMMON_NAME_ZIPF: f32 = 4.5;
const SAME_SOUND: f32 = 0.2;

/// In a phrase, lengths and frequencies are those of the words that differ, so that the words that
/// agree cannot hide them. [`Evidence`](crate::Evidence) describes the public fields.
pub(crate) struct Likeness {
    pub letter_errors: f32,
    pub sound_errors: f32,
    pub term_zipf: f32,
    pub rival_zipf: f32,
    pub same_letters: bool,
    pub same_name: bool,
    pub other_number: bool,
    /// For each heard word, whether it is one of those that differ. If none does, all do.
    pub differs: SmallVec<[bool; 8]>,
    /// The letters of the term's words that differ.
    length: f32,
    same_words: bool,
    extra_words: f32,
    is_inflected: bool,
    agreeing_letters: usize,
    agreeing_zipf: f32,
    consonant_errors: f32,
    first_errors: f32,
    one_ends_other: bool,
}

impl Likeness {
    pub fn new(form: &Form, run: &[&Spoken]) -> Self {
        let (term, keys) = (&form.keys, Keys::of_run(run));
        let heard: SmallVec<[_; 8]> = said(run).collect();
        let same_words = form.words.iter().map(|word| &word.text).eq(heard.iter().map(|word| &word.text));
        let (ours, theirs) =
            if same_words { (&form.words[..], &heard[..]) } else { differing(&form.words, &heard) };
        let agreeing = form.words.iter().filter(|word| !ours.contains(word));

        let closest = |distance: &dyn Fn(&[u8], &[u8]) -> f32| {
            least(term.sounds.iter().flat_map(|a| keys.sounds.iter().map(move |b| distance(a, b))), f32::MAX)
        };
        let same_letters = term.letters == keys.letters;
        let sound_errors = closest(&|a, b| PHONE_COSTS.distance(a, b));
        let term_zipf = least(ours.iter().map(|word| word.zipf), NO_WORD);
        let rival_zipf = least(theirs.iter().map(|word| word.zipf), NO_WORD);
        let differs =
            |word: &&Spoken| word.said.iter().any(|said| theirs.iter().any(|other| other.text == said.text));
        let is_end_of = |a: &[u8], b: &[u8]| a.starts_with(b) || a.ends_with(b);
        Self {
            letter_errors: LETTER_COSTS.distance(&term.spelling, &keys.spelling),
            sound_errors,
            term_zipf,
            rival_zipf,
            same_letters,
            same_name: matches!((ours, theirs), ([name], [_]) if name.text.len() >= SHORTEST_NAME)
                && !same_letters
                && sound_errors <= SAME_SOUND
                && term_zipf < RARE_NAME_ZIPF
                && rival_zipf <= COMMON_NAME_ZIPF,
            other_number: !same_letters
                && ours.iter().any(|word| is_number_word(&word.text))
                && theirs.iter().any(|word| is_number_word(&word.text)),
            differs: run.iter().map(differs).collect(),
            length: ours.iter().map(|word| word.text.len()).sum::<usize>().max(3) as f32,
            same_words,
            extra_words: heard.len() as f32 - form.words.len() as f32,
            is_inflected: form.ending != Ending::AsTyped,
            agreeing_letters: agreeing.clone().map(|word| word.text.len()).sum(),
            agreeing_zipf: least(agreeing.map(|word| word.zipf), NO_WORD),
            consonant_errors: closest(&|a, b| PHONE_COSTS.distance(&consonants(a), &consonants(b))),
            first_errors: closest(&|a, b| PHONE_COSTS.distance(&a[..a.len().min(1)], &b[..b.len().min(1)])),
            one_ends_other: !same_letters
                && (is_end_of(&term.letters, &keys.letters) || is_end_of(&keys.letters, &term.letters)),
        }
    }

    /// The doubt that counts, from that of each heard word.
    pub fn doubt(&self, doubts: impl Iterator<Item = Doubt>) -> Doubt {
        doubts
            .zip(&self.differs)
            .filter(|&(_, &differs)| differs)
            .map(|(doubt, _)| doubt)
            .max()
            .unwrap_or_default()
    }

    pub fn for_each_letter(&self, amount: f32) -> f32 {
        (amount / self.length).clamp(-5.0, 2.0)
    }

    /// The last eight are about sound.
    pub fn features(&self, doubt: Doubt, is_off_best: bool) -> [(&'static str, f32); 21] {
        let (term_common, rival_common) = ((self.term_zipf / 5.0).min(1.1), (self.rival_zipf / 5.0).min(1.2));
        [
            ("same letters", self.same_letters.into()),
            ("same words", self.same_words.into()),
            ("log length", self.length.min(24.0).ln()),
            ("confidence", doubt.confidence()),
            ("term commonness", term_common),
            ("rival commonness", rival_common),
            ("both common", term_common * rival_common),
            ("extra words", self.extra_words.clamp(0.0, 2.0)),
            ("missing words", (-self.extra_words).clamp(0.0, 2.0)),
            ("inflected", self.is_inflected.into()),
            ("off the best path", is_off_best.into()),
            ("agreeing letters", self.agreeing_letters.min(12) as f32 / 6.0),
            ("agreeing words' commonness", self.agreeing_zipf / 5.0),
            ("letter errors", self.for_each_letter(self.letter_errors)),
            ("sound errors", self.for_each_letter(self.sound_errors)),
            ("root of sound errors", self.for_each_letter(self.sound_errors).sqrt()),
            ("consonant errors", self.for_each_letter(self.consonant_errors)),
            ("first sound errors", self.first_errors),
            ("same name", self.same_name.into()),
            ("same sound", (self.sound_errors == 0.0).into()),
            ("one ends the other", self.one_ends_other.into()),
        ]
    }
}

/// The two runs of words without those that they share at either end.
fn differing<'a, 'b>(
    mut ours: &'a [Pronounced],
    mut theirs: &'b [&'b Pronounced],
) -> (&'a [Pronounced], &'b [&'b Pronounced]) {
    while let ([a, our_rest @ ..], [b, their_rest @ ..]) = (ours, theirs)
        && a.text == b.text
    {
        (ours, theirs) = (our_rest, their_rest);
    }
    while let ([our_rest @ .., a], [their_rest @ .., b]) = (ours, theirs)
        && a.text == b.text
    {
        (ours, theirs) = (our_rest, their_rest);
    }
    (ours, theirs)
}

fn consonants(sound: &[u8]) -> SmallVec<[u8; 32]> {
    sound.iter().copied().filter(|phone| !is_vowel(*phone) && !b"hyw".contains(phone)).collect()
}

pub(crate) fn least(values: impl Iterator<Item = f32>, ceiling: f32) -> f32 {
    values.fold(ceiling, f32::min)
}

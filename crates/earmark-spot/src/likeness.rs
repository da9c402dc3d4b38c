//! How like a form some heard words are: the evidence that needs no lattice, which an index holds.

use smallvec::SmallVec;

use crate::Tongue;
use crate::english::is_number_word;
use crate::form::{Ending, Form, Keys};
use crate::heard::Doubt;
use crate::japanese::is_kanji;
use crate::pronounced::{Marks, Pronounced};
use crate::spoken::{Spoken, said};

/// A name and a value.
type Feature = (&'static str, f32);

/// Stands for the frequency of no word at all, above that of any.
pub(crate) const NO_WORD: f32 = 7.0;

const SCRAPS_ZIPF: f32 = 2.0;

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
    /// Whether, in running Japanese, a common word was written with other kanji than the term, which is one too.
    pub other_word: bool,
    /// For each heard word, whether it is one of those that differ. If none does, all do.
    pub differs: SmallVec<bool, 8>,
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
    /// Outside English, features of where the run begins and ends. Each takes the place of the English one named.
    edges: Option<[(&'static str, Feature); 5]>,
}

impl Likeness {
    pub fn new(form: &Form, run: &[&Spoken]) -> Self {
        let (term, keys) = (&form.keys, Keys::of_run(run));
        let (heard, tongue): (SmallVec<_, 8>, _) = (said(run).collect(), form.tongue);
        let (is_english, phones) = (tongue == Tongue::English, tongue.phone_costs());
        let size = |word: &Pronounced| if is_english { word.text.len() } else { word.sounds[0].len() };
        let consonants = |sound: &[u8]| -> SmallVec<u8, 32> {
            sound.iter().copied().filter(|&it| tongue.is_consonant(it)).collect()
        };
        let same_words = form.words.iter().map(|word| &word.text).eq(heard.iter().map(|word| &word.text));
        let (ours, theirs) =
            if same_words { (&form.words[..], &heard[..]) } else { differing(&form.words, &heard) };
        let agreeing = form.words.iter().filter(|word| !ours.contains(word));

        let closest = |distance: &dyn Fn(&[u8], &[u8]) -> f32| {
            least(term.sounds.iter().flat_map(|a| keys.sounds.iter().map(move |b| distance(a, b))), f32::MAX)
        };
        let sound_errors = closest(&|a, b| phones.distance(a, b));
        let same_letters = term.letters == keys.letters || spells_sound(form, &heard, sound_errors);
        let term_zipf = least(ours.iter().map(|word| word.zipf), NO_WORD);
        // A name that the recogniser spelt its own way falls apart into scraps, which may each be common.
        let is_scraps = !is_english
            && !same_letters
            && theirs.len() > ours.len()
            && theirs[1..].iter().all(|word| word.is(Marks::INSIDE));
        let rival_zipf =
            least(theirs.iter().map(|word| word.zipf), if is_scraps { SCRAPS_ZIPF } else { NO_WORD });
        // Then the term is the heard word, however the dictionary divides and rates its kana.
        let is_respelt = same_letters && term.letters != keys.letters;
        let term_zipf = if is_respelt { rival_zipf } else { term_zipf };
        let differs =
            |word: &&Spoken| word.said.iter().any(|said| theirs.iter().any(|other| other.text == said.text));
        let is_end_of = |a: &[u8], b: &[u8]| a.starts_with(b) || a.ends_with(b);
        Self {
            letter_errors: if is_respelt {
                0.0
            } else {
                tongue.letter_costs().distance(&term.spelling, &keys.spelling)
            },
            sound_errors,
            term_zipf,
            rival_zipf,
            same_letters,
            same_name: is_english
                && matches!((ours, theirs), ([name], [_]) if name.text.len() >= SHORTEST_NAME)
                && !same_letters
                && sound_errors <= SAME_SOUND
                && term_zipf < RARE_NAME_ZIPF
                && rival_zipf <= COMMON_NAME_ZIPF,
            other_number: !same_letters
                && match is_english {
                    true => {
                        ours.iter().any(|word| is_number_word(&word.text))
                            && theirs.iter().any(|word| is_number_word(&word.text))
                    }
                    false => ours.iter().chain(theirs.iter().copied()).any(|word| word.is(Marks::NUMBER)),
                },
            other_word: matches!((ours, theirs), ([term], [word]) if has_other_kanji(term, word)),
            edges: (!is_english).then(|| edges(&form.words, &heard)),
            differs: run.iter().map(differs).collect(),
            length: ours.iter().map(size).sum::<usize>().max(3) as f32,
            same_words,
            extra_words: if is_respelt { 0.0 } else { heard.len() as f32 - form.words.len() as f32 },
            is_inflected: form.ending != Ending::AsTyped,
            agreeing_letters: agreeing.clone().map(size).sum(),
            agreeing_zipf: least(agreeing.map(|word| word.zipf), NO_WORD),
            consonant_errors: closest(&|a, b| phones.distance(&consonants(a), &consonants(b))),
            first_errors: closest(&|a, b| phones.distance(&a[..a.len().min(1)], &b[..b.len().min(1)])),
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
        let mut features = [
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
        ];
        self.edges.into_iter().flatten().for_each(|(name, edge)| replace(&mut features, name, edge));
        features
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

/// Puts `new` in the place of the feature called `name`.
pub(crate) fn replace(features: &mut [Feature], name: &str, new: Feature) {
    *features.iter_mut().find(|(known, _)| *known == name).expect("there is such a feature") = new;
}

fn edges(term: &[Pronounced], heard: &[&Pronounced]) -> [(&'static str, Feature); 5] {
    let (first, last) = (heard[0], heard[heard.len() - 1]);
    let has_stray_grammar = |word: &Pronounced, own: &Pronounced| {
        let odd = Marks::GRAMMAR | Marks::NOT_NOUN;
        word.is(odd) && !own.is(odd)
    };
    let phrases = |words: &mut dyn Iterator<Item = &Pronounced>| {
        words.skip(1).filter(|word| !word.is(Marks::INSIDE)).count()
    };
    let ending = if last.is(Marks::RUNS_ON) {
        1.0
    } else if last.is(Marks::FOLLOWED) {
        0.5
    } else {
        0.0
    };
    let is_stray = has_stray_grammar(first, &term[0]) || has_stray_grammar(last, &term[term.len() - 1]);
    let has_break = phrases(&mut heard.iter().copied()) > phrases(&mut term.iter());
    [
        ("same words", ("starts inside a phrase", first.is(Marks::INSIDE).into())),
        ("missing words", ("ends inside a phrase", ending)),
        ("inflected", ("stray particle or verb", is_stray.into())),
        ("agreeing words' commonness", ("extra break", has_break.into())),
        ("same name", ("odd word", heard.iter().any(|word| word.is(Marks::UNKNOWN | Marks::NAME)).into())),
    ]
}

/// Whether the term or the words `heard` only write down how the other is said: kana for the
/// kanji of whole words, or the names of letters for initials.
fn spells_sound(form: &Form, heard: &[&Pronounced], sound_errors: f32) -> bool {
    let is_initials =
        |word: &Pronounced| word.text.len() > 2 && word.text.is_ascii() && !word.is(Marks::NUMBER);
    let is_kana = |word: &Pronounced| word.text.chars().all(|it| matches!(it, 'ぁ'..='ゖ' | 'ー'));
    let is_whole = heard.len() == 1 && !heard[0].is(Marks::GRAMMAR) && heard[0].text.contains(is_kanji);
    match form.tongue {
        Tongue::English | Tongue::Other => false,
        _ if matches!(heard, [only] if is_initials(only))
            != matches!(&form.words[..], [only] if is_initials(only)) =>
        {
            sound_errors <= SAME_SOUND
        }
        _ => sound_errors == 0.0 && is_whole && form.words.iter().all(is_kana),
    }
}

fn has_other_kanji(term: &Pronounced, heard: &Pronounced) -> bool {
    let has_own = |ours: &Pronounced, theirs: &Pronounced| {
        !ours.is(Marks::UNKNOWN | Marks::NAME)
            && ours.text.chars().any(|it| is_kanji(it) && !theirs.text.contains(it))
    };
    term.tongue == Tongue::Japanese
        && heard.is(Marks::INSIDE | Marks::FOLLOWED)
        && has_own(term, heard)
        && has_own(heard, term)
}

pub(crate) fn least(values: impl Iterator<Item = f32>, ceiling: f32) -> f32 {
    values.fold(ceiling, f32::min)
}

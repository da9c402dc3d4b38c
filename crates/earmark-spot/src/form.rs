//! The forms in which a keyword may be spoken.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use crate::english::{Said, inflections, is_function_word, plurals};
use crate::keyword::{MOST_WORDS, Spelling};
use crate::pronounced::{Marks, Pronounced};
use crate::script::{home_language, other_scripts};
use crate::spoken::{Spoken, said};
use crate::{Error, Tongue};

/// Pronunciations kept for a run of words, each of which may have several.
const MOST_SOUNDS: usize = 6;

/// Which forms of a term's last word count as the term. Possessives always do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Forms {
    /// No others, as NIST's scoring rules want.
    None,
    /// Its plurals.
    #[default]
    Plural,
    /// Its plurals, its singular, and other inflections such as "-ed" and "-ing".
    All,
}

/// Reads `none`, `plural` or `all`.
impl FromStr for Forms {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match text.to_lowercase().as_str() {
            "none" => Ok(Self::None),
            "plural" | "plurals" => Ok(Self::Plural),
            "all" => Ok(Self::All),
            _ => Err(Error::new(format!("{text:?} is not a choice of forms; use none, plural or all"))),
        }
    }
}

/// How a form came from its term.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    AsTyped,
    Inflected,
    /// It is only a possessive, so the same letters without an apostrophe are another word.
    Possessive,
    /// A plural that was not asked for. It is here to claim its places, which the term would
    /// otherwise take by sound.
    Unwanted,
}

/// A run of words, typed or heard, as the keys that are compared.
#[derive(Clone, Debug)]
pub(crate) struct Keys {
    /// The letters, with no spaces.
    pub letters: Vec<u8>,
    /// The same as symbols: in English, with doubled letters made single.
    pub spelling: Vec<u8>,
    /// The pronunciations, likeliest first.
    pub sounds: Vec<Vec<u8>>,
}

impl Keys {
    pub fn of<'a>(words: impl Iterator<Item = &'a Pronounced> + Clone) -> Self {
        let length = words.clone().map(|word| word.text.len()).sum();
        let (mut letters, mut spelling) = (Vec::with_capacity(length), Vec::with_capacity(length));
        for word in words.clone() {
            letters.extend_from_slice(word.text.as_bytes());
            spelling.extend(word.spelling());
        }
        // The first way of each word, then the second of each, and so on: no product to explode.
        let most = words.clone().map(|word| word.sounds.len()).max().unwrap_or(0).min(MOST_SOUNDS);
        let sound = |rank: usize| {
            let mut sound = Vec::with_capacity(length);
            words
                .clone()
                .for_each(|word| sound.extend_from_slice(&word.sounds[rank.min(word.sounds.len() - 1)]));
            sound
        };
        let mut sounds: Vec<_> = (0..most).map(sound).collect();
        if let Some(second) = words.clone().nth(1) {
            let joined = second.tongue.run_together(&String::from_utf8_lossy(&letters), &sounds[0]);
            sounds.extend(joined.filter(|joined| !sounds.contains(joined)));
        }
        Self { letters, spelling, sounds }
    }

    pub fn of_run<'a>(run: &[&'a Spoken]) -> Cow<'a, Self> {
        if let [only] = run { Cow::Borrowed(&only.keys) } else { Cow::Owned(Self::of(said(run))) }
    }

    /// Letters and phones together.
    pub fn size(&self) -> usize {
        self.spelling.len() + self.sounds[0].len()
    }
}

/// One way in which a keyword may be spoken.
#[derive(Clone, Debug)]
pub(crate) struct Form {
    pub tongue: Tongue,
    /// The keyword's place in its list.
    pub keyword: usize,
    /// Tells the keyword's own forms from those of each alias: the place of the first of them.
    pub spelling: usize,
    /// Whether it starts, and whether it ends, with a number that must be matched whole.
    pub number_edges: [bool; 2],
    pub words: Vec<Pronounced>,
    /// The symbols in the spelling of the longest of those.
    pub longest_word: usize,
    pub keys: Keys,
    pub ending: Ending,
    /// Whether it has initials that also spell a small word, such as "US".
    pub has_small_initials: bool,
}

impl Form {
    fn new(words: Vec<Pronounced>, keyword: usize, spelling: usize) -> Self {
        let is_number = |word: Option<&Pronounced>| word.is_some_and(|word| word.is(Marks::NUMBER));
        Self {
            tongue: words[0].tongue,
            keyword,
            spelling,
            number_edges: [words.first(), words.last()].map(is_number),
            longest_word: words.iter().map(|word| word.spelling().len()).max().unwrap_or(0),
            keys: Keys::of(words.iter()),
            words,
            ending: Ending::AsTyped,
            has_small_initials: false,
        }
    }

    pub fn all_of(
        written: &Spelling,
        tongue: Tongue,
        keyword: usize,
        spelling: usize,
        forms: Forms,
    ) -> Vec<Form> {
        if tongue == Tongue::English {
            return Self::in_english(written, keyword, spelling, forms);
        }
        let may_be_heard = |text: &&String| {
            tongue == Tongue::Other
                || other_scripts(text).next().is_none()
                || Tongue::of(home_language(text)) == tongue
        };
        let ways = written.texts.iter().filter(may_be_heard).flat_map(|text| tongue.readings(text));
        ways.filter(|words| words.len() <= 2 * MOST_WORDS)
            .map(|words| Self::new(words, keyword, spelling))
            .collect()
    }

    fn in_english(written: &Spelling, keyword: usize, spelling: usize, forms: Forms) -> Vec<Form> {
        let mut all: Vec<Form> = Vec::new();
        for reading in &written.readings {
            let mut words: Vec<Pronounced> = Vec::new();
            for said in reading {
                let word = match said {
                    Said::Word(ending) if ending == "'s" => {
                        words.pop().expect("an ending follows a word").with_s()
                    }
                    Said::Word(word) => Pronounced::word(word),
                    Said::Letters(letters) => Pronounced::letters(letters),
                };
                words.push(word);
            }
            let has_small_initials = reading
                .iter()
                .any(|said| matches!(said, Said::Letters(letters) if is_function_word(letters)));
            let last = words.pop().expect("a reading has words");
            let owner = match reading.last() {
                Some(Said::Word(word)) if forms == Forms::All => {
                    word.strip_suffix("'s").filter(|owner| !owner.is_empty())
                }
                _ => None,
            };
            let owner = owner.map(|owner| (Pronounced::word(owner), Ending::Inflected));
            for (last, ending) in endings(last, forms).into_iter().chain(owner) {
                let plain = Self::new([&words[..], &[last]].concat(), keyword, spelling);
                all.push(Form { number_edges: written.number_edges, ending, has_small_initials, ..plain });
            }
        }
        // Where two forms are alike, the first in this order is the one that is found.
        all.sort_by_key(|form| form.ending as u8);
        all
    }
}

impl fmt::Display for Form {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown =
            |word: &Pronounced| if word.is_initials { word.text.to_uppercase() } else { word.text.clone() };
        let space = |word: &Pronounced| if word.is(Marks::INSIDE) { "" } else { " " };
        let mut text: String = self.words.iter().map(|word| space(word).to_owned() + &shown(word)).collect();
        if self.ending == Ending::Possessive {
            text.replace_range(text.len() - 1.., "'s");
        }
        f.write_str(text.trim_start())
    }
}

fn endings(word: Pronounced, forms: Forms) -> Vec<(Pronounced, Ending)> {
    let (with_s, is_initials) = (word.clone().with_s(), word.is_initials);
    let mut others = if is_initials { vec![with_s.text.clone()] } else { plurals(&word.text) };
    if forms == Forms::All && !is_initials {
        others.extend(inflections(&word.text));
        others.sort();
        others.dedup();
    }
    let mut found = Vec::new();
    if (forms == Forms::None || !others.contains(&with_s.text))
        && (is_initials || !is_function_word(&word.text))
    {
        found.push((with_s.clone(), Ending::Possessive));
    }
    let ending = if forms == Forms::None { Ending::Unwanted } else { Ending::Inflected };
    let pronounce =
        |other: &String| if *other == with_s.text { with_s.clone() } else { Pronounced::word(other) };
    found.extend(others.iter().map(|other| (pronounce(other), ending)));
    found.push((word, Ending::AsTyped));
    found
}

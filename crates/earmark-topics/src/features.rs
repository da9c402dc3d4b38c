//! The parts of a text that are counted, and the language that its script suggests. They need no
//! dictionary. Saved models depend on them, so a change here is a change of format.

use earmark_lattice::is_unspaced;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;
use unicode_script::{Script, UnicodeScript};

/// A word is cut to this many letters, which drops most endings.
const STEM: usize = 7;
const LONGEST_GRAM: usize = 3;
/// Of a text's letters. Japanese and Korean news quotes many Latin ones.
const LEAST_SHARE_OF_SCRIPT: f32 = 0.2;
/// The code of a language that its script does not identify.
pub(crate) const UNDETERMINED: &str = "und";

/// How a run of letters is divided.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// Not at all.
    Word,
    /// Into every run of up to three characters.
    Unspaced,
    /// Likewise, with the space before it, since nouns come first and particles after.
    Hangul,
}

impl Kind {
    fn of(letter: char) -> Option<Self> {
        match letter {
            _ if !letter.is_alphabetic() && !is_combining_mark(letter) => None,
            _ if is_unspaced(letter) => Some(Self::Unspaced),
            _ if !letter.is_ascii() && letter.script() == Script::Hangul => Some(Self::Hangul),
            _ => Some(Self::Word),
        }
    }

    pub fn of_feature(feature: &str) -> Self {
        feature.chars().next_back().and_then(Self::of).unwrap_or(Self::Word)
    }
}

/// Calls `take` with each feature of `text`, as often as it occurs.
pub(crate) fn for_each_feature(text: &str, mut take: impl FnMut(&str)) {
    let letters: Vec<_> =
        text.nfkc().flat_map(char::to_lowercase).map(|letter| (letter, Kind::of(letter))).collect();
    let mut feature = String::new();
    let mut emit = |letters: &[(char, _)]| {
        feature.clear();
        feature.extend(letters.iter().map(|(letter, _)| letter));
        take(&feature);
    };
    for run in letters.chunk_by(|a, b| a.1 == b.1) {
        match run {
            [(_, None), ..] => {}
            [(_, Some(Kind::Word)), ..] if run.len() > STEM => emit(&run[..STEM]),
            [(_, Some(Kind::Word)), _, _, .., ('s', _)] => emit(&run[..run.len() - 1]),
            [(_, Some(Kind::Word)), ..] => emit(run),
            _ => {
                (1..=LONGEST_GRAM).flat_map(|length| run.windows(length)).for_each(&mut emit);
                for length in
                    (1..LONGEST_GRAM).filter(|&length| run[0].1 == Some(Kind::Hangul) && length <= run.len())
                {
                    emit(&[&[(' ', None)], &run[..length]].concat());
                }
            }
        }
    }
}

/// The code of the language that `text` is taken to be in: `en` for any in Latin letters.
pub(crate) fn language_of(text: &str) -> &'static str {
    let mut counts = [("en", 0), ("ko", 0), ("ja", 0), (UNDETERMINED, 0)];
    for letter in text.chars().filter(|letter| letter.is_alphabetic()).take(400) {
        let place = match if letter.is_ascii() { Script::Latin } else { letter.script() } {
            Script::Latin => 0,
            Script::Hangul => 1,
            Script::Hiragana | Script::Katakana | Script::Han | Script::Common => 2,
            _ => 3,
        };
        counts[place].1 += 1;
    }
    let total: usize = counts.iter().map(|(_, count)| count).sum();
    // Korean headlines use kanji, but Japanese never uses Hangul.
    counts[1].1 *= 3;
    let other = counts[1..].iter().max_by_key(|(_, count)| count).expect("there are three");
    if other.1 as f32 > LEAST_SHARE_OF_SCRIPT * total as f32 { other.0 } else { "en" }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn texts_come_apart() {
        let cases = [
            ("Governments' 3 ＢＡＮＫＳ, as gas", "governm|bank|as|gas"),
            ("EU首脳は", "eu|首|脳|は|首脳|脳は|首脳は"),
            ("북 정부", "북| 북|정|부|정부| 정| 정부"),
        ];
        for (text, expected) in cases {
            let mut features = Vec::new();
            for_each_feature(text, |feature| features.push(feature.to_owned()));
            assert_eq!(features.join("|"), expected);
        }
    }

    #[test]
    fn scripts_suggest_languages() {
        let cases = [
            ("Tokyo (東京) votes today", "en"),
            ("NHKによると", "ja"),
            ("美中 무역", "ko"),
            ("Новости", "und"),
            ("", "en"),
        ];
        for (text, language) in cases {
            assert_eq!(language_of(text), language, "{text}");
        }
    }
}

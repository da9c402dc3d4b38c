//! Which scripts a language is written in, and so which terms can match it.

use unicode_script::{Script, UnicodeScript};

/// Whisper's languages that are not written in Latin letters alone.
#[rustfmt::skip]
const LANGUAGES: &[(Script, &str)] = &[
    (Script::Hangul, "ko"), (Script::Hiragana, "ja"), (Script::Katakana, "ja"), (Script::Han, "ja zh yue"),
    (Script::Cyrillic, "ru uk bg be kk mk mn sr tg tt ba"), (Script::Arabic, "ar fa ur ps sd"), (Script::Greek, "el"),
    (Script::Hebrew, "he yi"), (Script::Devanagari, "hi mr ne sa"), (Script::Bengali, "bn as"), (Script::Thai, "th"),
    (Script::Tamil, "ta"), (Script::Telugu, "te"), (Script::Kannada, "kn"), (Script::Malayalam, "ml"),
    (Script::Gujarati, "gu"), (Script::Gurmukhi, "pa"), (Script::Sinhala, "si"), (Script::Lao, "lo"), (Script::Khmer, "km"),
    (Script::Myanmar, "my"), (Script::Tibetan, "bo"), (Script::Georgian, "ka"), (Script::Armenian, "hy"), (Script::Ethiopic, "am"),
];

/// The scripts of the letters of `text` that are not Latin.
pub(crate) fn other_scripts(text: &str) -> impl Iterator<Item = Script> {
    let scripts =
        text.chars().filter(|character| character.is_alphabetic()).map(|character| character.script());
    scripts.filter(|script| !matches!(script, Script::Latin | Script::Common | Script::Inherited))
}

/// The code of the language that `text` is likeliest to be in.
pub(crate) fn home_language(text: &str) -> &'static str {
    let first_of = |script: Script| LANGUAGES.iter().find(|(known, _)| *known == script)?.1.split(' ').next();
    other_scripts(text).next().map_or("en", |script| first_of(script).unwrap_or("und"))
}

/// Whether the recogniser writes `language` in the script of `text`. It writes digits and initials in any.
pub(crate) fn is_written_so(language: &str, text: &str) -> bool {
    let mut scripts = LANGUAGES.iter().filter(|(_, codes)| codes.split(' ').any(|code| code == language));
    match other_scripts(text).next() {
        Some(script) => scripts.any(|&(its, _)| its == script),
        None => scripts.next().is_none() || language == "sr" || !text.contains(char::is_lowercase),
    }
}

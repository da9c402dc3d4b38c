//! Languages, as users name them.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use crate::{Error, ErrorKind};

/// Whisper's codes that are not ISO's, and codes of countries that people give for their languages.
const OTHER_CODES: [(&str, &str); 3] = [("jw", "jv"), ("jp", "ja"), ("kr", "ko")];

/// A spoken language. It displays as its English name.
///
/// ```
/// use earmark_engine::Language;
///
/// for typed in ["ko", "KOR", "ko-KR", "Korean", "한국어"] {
///     assert_eq!(typed.parse::<Language>()?.code(), "ko");
/// }
/// assert_eq!(Language::from_code("ja").to_string(), "Japanese");
/// # Ok::<(), earmark_engine::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Language(pub(crate) Arc<str>);

impl Language {
    /// The language that blocks and records call `code`.
    pub fn from_code(code: &str) -> Self {
        Self(code.into())
    }

    /// Its code, such as `ko`.
    pub fn code(&self) -> &str {
        &self.0
    }
}

fn coded(code: &str) -> Option<isolang::Language> {
    let code = OTHER_CODES.iter().find(|(other, _)| *other == code).map_or(code, |(_, iso)| iso);
    isolang::Language::from_639_1(code).or_else(|| isolang::Language::from_639_3(code))
}

/// Reads a code, a locale or a name, in any letter case.
impl FromStr for Language {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let lower = text.trim().to_lowercase();
        let known = coded(lower.split(['-', '_']).next().unwrap_or_default())
            .or_else(|| isolang::Language::from_name_lowercase(&lower))
            .or_else(|| isolang::Language::from_autonym(&lower));
        match known.map(|known| known.to_639_1().unwrap_or(known.to_639_3())) {
            Some("jv") => Ok(Self::from_code("jw")),
            Some(code) => Ok(Self::from_code(code)),
            None => Err(Error::new(
                ErrorKind::Setup,
                format!("{text:?} is not a language; give a code such as en, ja or ko"),
            )),
        }
    }
}

impl fmt::Display for Language {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(coded(&self.0).map_or(&self.0, |known| known.to_name()))
    }
}

//! Speech that went unheard though its audio was sound. "No hits" must not hide it.

use std::collections::BTreeMap;

use earmark_audio::{Length, Source, Span};

use crate::{Error, ErrorKind, Language};

#[derive(Default)]
pub(crate) struct Shortfall {
    /// How much of each language was heard as another, because that was asked for.
    misheard: BTreeMap<Language, Length>,
    /// How much of each had no model, and why. With no code, it is the detector that is missing.
    unmodelled: BTreeMap<Language, (Length, Error)>,
    /// What the recogniser could not make out.
    lost: Vec<Span>,
}

impl Shortfall {
    pub fn mishear(&mut self, language: &str, length: Length) {
        *self.misheard.entry(Language::from_code(language)).or_default() += length;
    }

    pub fn lack_model(&mut self, language: &str, length: Length, cause: Error) {
        self.unmodelled.entry(Language::from_code(language)).or_insert((Length::ZERO, cause)).0 += length;
    }

    pub fn lose(&mut self, span: Span) {
        self.lost.push(span);
    }

    pub fn add(&mut self, other: Self) {
        other.misheard.into_iter().for_each(|(language, length)| self.mishear(language.code(), length));
        for (language, (length, cause)) in other.unmodelled {
            self.lack_model(language.code(), length, cause);
        }
        self.lost.extend(other.lost);
    }

    /// Why some of it had no model, if some had none.
    pub fn missing_model(&self) -> Option<&Error> {
        self.unmodelled.values().next().map(|(_, cause)| cause)
    }

    /// What to tell of `source`, with any `other` fault that it had.
    pub fn into_error(self, source: &Source, other: Option<Error>) -> Option<Error> {
        let mut problems = Vec::new();
        for (language, length) in &self.misheard {
            problems.push(format!(
                "{:.0} s sounds like {language}, and was heard in another language because of --language; leave that out",
                length.seconds()
            ));
        }
        for (language, (length, cause)) in &self.unmodelled {
            let what = if language.code().is_empty() {
                "may not be English".to_owned()
            } else {
                format!("of {language} was not heard")
            };
            problems.push(format!("{:.0} s {what}: {cause}", length.seconds()));
        }
        if let Some(first) = self.lost.first() {
            let seconds = self.lost.iter().map(|span| span.length()).sum::<Length>().seconds();
            problems.push(format!(
                "{seconds:.0} s seems to be speech that the model could not make out, first at {}",
                first.start
            ));
        }
        if problems.is_empty() || other.as_ref().is_some_and(Error::is_fatal) {
            return other;
        }
        let may_pass =
            !self.unmodelled.is_empty() || other.as_ref().is_some_and(|other| other.is_interrupted);
        problems.extend(other.map(|other| other.without_name(source)));
        Some(
            Error::new(ErrorKind::PartlyHeard, format!("{source}: {}", problems.join("; ")))
                .interrupted(may_pass),
        )
    }
}

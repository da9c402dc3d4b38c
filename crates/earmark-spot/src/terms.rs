//! A list of keywords, made ready for spotting.

use std::collections::HashMap;
use std::sync::Arc;

use crate::english::{LETTER_COSTS, PHONE_COSTS};
use crate::form::{Ending, Form};
use crate::sieve::Sieve;
use crate::{Calibration, Error, Forms, Keyword};

/// Hits are right at least this often unless another limit is asked for. It is below a half
/// because a missed mention costs a monitor more than a false one.
pub const DEFAULT_MIN_SCORE: f32 = 0.35;
const MOST_KEYWORDS: usize = 200_000;
/// A term with fewer phones than this is inside too many other sounds to be trusted.
const FEWEST_TRUSTED_PHONES: usize = 3;

/// How terms are matched. Start from [`Default`] and set the fields that matter.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SpotOptions {
    /// Turns sound matching off: the lattice must hold the term as it is spelt.
    pub exact: bool,
    /// Which other forms of a term count as the term.
    pub forms: Forms,
    /// The lowest score that makes a hit, from 0 to 1.
    pub min_score: f32,
    /// What turns evidence into a score. By default the one fitted for the default model.
    pub calibration: Arc<Calibration>,
}

impl Default for SpotOptions {
    fn default() -> Self {
        Self {
            exact: false,
            forms: Forms::default(),
            min_score: DEFAULT_MIN_SCORE,
            calibration: Calibration::built_in(),
        }
    }
}

/// Keywords, compiled once for any number of recordings. Clones share the work.
#[derive(Clone)]
pub struct Terms(pub(crate) Arc<Compiled>);

pub(crate) struct Compiled {
    pub labels: Vec<Arc<str>>,
    pub forms: Vec<Form>,
    pub by_spelling: Sieve,
    pub by_sound: Sieve,
    pub options: SpotOptions,
}

impl Compiled {
    /// The forms of the same term or alias as `form`.
    pub fn siblings(&self, form: &Form) -> &[Form] {
        self.forms[form.spelling..].chunk_by(|a, b| a.spelling == b.spelling).next().unwrap_or_default()
    }
}

impl Terms {
    /// Compiles `keywords`. Those with the same label become one, with the aliases of all.
    pub fn new(keywords: &[Keyword], options: SpotOptions) -> Result<Self, Error> {
        if keywords.len() > MOST_KEYWORDS {
            let count = keywords.len();
            return Err(Error::new(format!(
                "there are {count} terms; split them into lists of at most {MOST_KEYWORDS}"
            )));
        }
        if !(0.0..=1.0).contains(&options.min_score) {
            return Err(Error::new(format!(
                "a score is from 0 to 1, so the least cannot be {}",
                options.min_score
            )));
        }
        let (mut labels, mut places, mut forms) = (Vec::new(), HashMap::new(), Vec::new());
        for keyword in keywords {
            let place = *places.entry(keyword.label()).or_insert_with(|| {
                labels.push(keyword.label().into());
                labels.len() - 1
            });
            for spelling in &keyword.spellings {
                forms.extend(Form::all_of(spelling, place, forms.len(), options.forms));
            }
        }
        let spellings = forms.iter().enumerate().map(|(id, form)| (form.keys.spelling.clone(), id));
        let sounds = forms
            .iter()
            .enumerate()
            .flat_map(|(id, form)| form.keys.sounds.iter().map(move |sound| (sound.clone(), id)));
        let by_spelling = Sieve::new(spellings.collect(), &LETTER_COSTS);
        let by_sound = Sieve::new(sounds.filter(|(sound, _)| !sound.is_empty()).collect(), &PHONE_COSTS);
        Ok(Self(Arc::new(Compiled { labels, forms, by_spelling, by_sound, options })))
    }

    /// Compiles terms written as on the command line, `term` or `term = alias | alias`, with the
    /// default options.
    pub fn parse(terms: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self, Error> {
        let keywords: Result<Vec<Keyword>, _> = terms.into_iter().map(|term| term.as_ref().parse()).collect();
        Self::new(&keywords?, SpotOptions::default())
    }

    /// The options that the terms were compiled with.
    pub fn options(&self) -> &SpotOptions {
        &self.0.options
    }

    /// The labels of terms that are too short to trust, or have an alias that is: expect both false hits and misses.
    pub fn too_short(&self) -> Vec<&str> {
        let is_short =
            |form: &Form| form.ending != Ending::AsTyped || form.keys.sounds[0].len() < FEWEST_TRUSTED_PHONES;
        let spellings =
            self.0.forms.chunk_by(|a, b| a.spelling == b.spelling).filter(|forms| forms.iter().all(is_short));
        let mut labels: Vec<_> = spellings.map(|forms| &*self.0.labels[forms[0].keyword]).collect();
        labels.dedup();
        labels
    }

    /// Every form that is searched for, as words. Initials are in capitals.
    pub fn forms(&self) -> Vec<String> {
        let mut shown: Vec<String> = Vec::new();
        for form in self.0.forms.iter().filter(|form| form.ending != Ending::Unwanted).map(Form::to_string) {
            if !shown.contains(&form) {
                shown.push(form);
            }
        }
        shown
    }
}

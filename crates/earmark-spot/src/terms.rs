//! A list of keywords, made ready for spotting.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, OnceLock};

use crate::form::{Ending, Form};
use crate::script::home_language;
use crate::sieve::Sieve;
use crate::{Calibration, Error, Forms, Keyword, Tongue};

/// Hits are right at least this often unless another limit is asked for. It is below a half
/// because a missed mention costs a monitor more than a false one.
pub const DEFAULT_MIN_SCORE: f32 = 0.35;
const MOST_KEYWORDS: usize = 200_000;
/// A term with fewer phones than this is inside too many other sounds to be trusted.
const FEWEST_TRUSTED_PHONES: usize = 3;
/// In Japanese and Korean, that is any one syllable.
const FEWEST_TRUSTED_IN_SYLLABLES: usize = 4;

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
    /// What turns evidence into scores, for their languages, in place of the built-in ones.
    pub calibrations: Vec<Arc<Calibration>>,
}

impl Default for SpotOptions {
    fn default() -> Self {
        Self { exact: false, forms: Forms::default(), min_score: DEFAULT_MIN_SCORE, calibrations: Vec::new() }
    }
}

impl SpotOptions {
    /// The calibration that scores what `model` heard in `language`: of those for that language, the
    /// one for that model or else the first; and failing that, the nearest built-in one.
    pub fn calibration(&self, language: &str, model: &str) -> Arc<Calibration> {
        let given = || self.calibrations.iter().filter(|calibration| calibration.language == language);
        let chosen = given().find(|calibration| calibration.suits(model)).or_else(|| given().next());
        chosen.cloned().unwrap_or_else(|| Calibration::built_in(language, model))
    }
}

/// Keywords, compiled once for any number of recordings. Clones share the work.
#[derive(Clone)]
pub struct Terms(Arc<List>);

struct List {
    keywords: Vec<Keyword>,
    options: SpotOptions,
    /// For each [`Tongue`], made when it is first heard.
    compiled: [OnceLock<Arc<Compiled>>; Tongue::ALL.len()],
}

/// The keywords as one [`Tongue`] has them.
pub(crate) struct Compiled {
    pub tongue: Tongue,
    pub labels: Vec<Arc<str>>,
    pub forms: Vec<Form>,
    pub by_spelling: Sieve,
    pub by_sound: Sieve,
    pub options: SpotOptions,
}

impl Compiled {
    fn new(keywords: &[Keyword], options: &SpotOptions, tongue: Tongue) -> Self {
        let (mut labels, mut places, mut forms) = (Vec::new(), HashMap::new(), Vec::new());
        for keyword in keywords {
            let place = *places.entry(keyword.label()).or_insert_with(|| {
                labels.push(keyword.label().into());
                labels.len() - 1
            });
            for spelling in &keyword.spellings {
                forms.extend(Form::all_of(spelling, tongue, place, forms.len(), options.forms));
            }
        }
        let spellings = forms.iter().enumerate().map(|(id, form)| (form.keys.spelling.clone(), id));
        let sounds = forms
            .iter()
            .enumerate()
            .flat_map(|(id, form)| form.keys.sounds.iter().map(move |sound| (sound.clone(), id)));
        let by_spelling =
            Sieve::new(spellings.filter(|(key, _)| !key.is_empty()).collect(), tongue.letter_costs());
        let by_sound = Sieve::new(sounds.filter(|(key, _)| !key.is_empty()).collect(), tongue.phone_costs());
        let options = SpotOptions { exact: options.exact || tongue == Tongue::Other, ..options.clone() };
        Self { tongue, labels, forms, by_spelling, by_sound, options }
    }

    /// The forms of the same term or alias as `form`.
    pub fn siblings(&self, form: &Form) -> &[Form] {
        self.forms[form.spelling..].chunk_by(|a, b| a.spelling == b.spelling).next().unwrap_or_default()
    }
}

/// Refuses too many terms for one run.
pub(crate) fn check_count(count: usize) -> Result<(), Error> {
    match count > MOST_KEYWORDS {
        true => Err(Error::new(format!(
            "there are {count} terms; split them into lists of at most {MOST_KEYWORDS}"
        ))),
        false => Ok(()),
    }
}

impl Terms {
    /// Compiles `keywords`. Those with the same label become one, with the aliases of all.
    pub fn new(keywords: &[Keyword], options: SpotOptions) -> Result<Self, Error> {
        check_count(keywords.len())?;
        if !(0.0..=1.0).contains(&options.min_score) {
            return Err(Error::new(format!(
                "a score is from 0 to 1, so the least cannot be {}",
                options.min_score
            )));
        }
        Ok(Self(Arc::new(List { keywords: keywords.to_vec(), options, compiled: Default::default() })))
    }

    pub(crate) fn in_tongue(&self, tongue: Tongue) -> &Arc<Compiled> {
        self.0.compiled[tongue as usize]
            .get_or_init(|| Arc::new(Compiled::new(&self.0.keywords, &self.0.options, tongue)))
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
        let is_short = |form: &Form| {
            let fewest = if form.tongue == Tongue::English {
                FEWEST_TRUSTED_PHONES
            } else {
                FEWEST_TRUSTED_IN_SYLLABLES
            };
            form.ending != Ending::AsTyped
                || (form.tongue != Tongue::Other && form.keys.sounds[0].len() < fewest)
        };
        let has_short = |keyword: &&Keyword| self.at_home(keyword).any(|forms| forms.iter().all(is_short));
        let mut labels: Vec<_> = self.0.keywords.iter().filter(has_short).map(Keyword::label).collect();
        labels.dedup();
        labels
    }

    /// The labels of terms that are in no script of the language whose code is `language`, and have no alias that is.
    pub fn foreign_to(&self, language: &str) -> Vec<&str> {
        let matching = self.0.keywords.iter().filter(|keyword| keyword.can_match(language));
        let mut seen: HashSet<_> = matching.map(Keyword::label).collect();
        self.0.keywords.iter().map(Keyword::label).filter(|label| seen.insert(label)).collect()
    }

    /// Every form that is searched for, as words. Initials are in capitals, and kana in hiragana.
    pub fn forms(&self) -> Vec<String> {
        let (mut seen, forms) =
            (HashSet::new(), self.0.keywords.iter().flat_map(|keyword| self.at_home(keyword)).flatten());
        let shown = forms.filter(|form| form.ending != Ending::Unwanted).map(|form| form.to_string());
        shown.filter(|form| seen.insert(form.clone())).collect()
    }

    /// The forms of each spelling of `keyword`, in the language that its script suggests.
    fn at_home(&self, keyword: &Keyword) -> impl Iterator<Item = Vec<Form>> {
        keyword.spellings.iter().map(|spelling| {
            Form::all_of(spelling, Tongue::of(home_language(&spelling.texts[0])), 0, 0, self.0.options.forms)
        })
    }
}

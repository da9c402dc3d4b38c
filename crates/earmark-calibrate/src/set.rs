//! A set of recordings whose words are known, and the candidates in it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;
use earmark_engine::{Block, Hit, Keyword, SpotOptions, Spotter, Terms, Time, Tongue, eval};
use rayon::prelude::*;

use crate::examples::Example;
use crate::reference::Reference;
use crate::terms::TrainingTerms;
use crate::utterances::Utterances;

pub struct Set {
    /// Its own terms, whose occurrences are listed, and their places in `listed`.
    own_terms: BTreeMap<String, usize>,
    listed: eval::Reference,
    /// Those and thousands more, since a few hundred would fit too few names.
    terms: Terms,
    truth: Truth,
}

enum Truth {
    Words(Reference, TrainingTerms),
    Utterances(Utterances),
}

impl Set {
    pub fn read(folder: &Path, tongue: Tongue) -> Result<Self> {
        let listed = eval::Reference::read_tables(folder)?;
        let own_terms: BTreeMap<_, _> =
            listed.terms().iter().map(|term| term.text.clone()).zip(0..).collect();
        let (mut texts, truth): (BTreeSet<String>, _) = if tongue == Tongue::English {
            let reference = Reference::read(folder)?;
            let terms = TrainingTerms::new(&reference);
            (terms.all.clone(), Truth::Words(reference, terms))
        } else {
            let utterances = Utterances::read(folder, tongue)?;
            (utterances.terms(), Truth::Utterances(utterances))
        };
        own_terms.keys().for_each(|term| _ = texts.remove(&term.to_lowercase()));
        let mut keywords: Vec<Keyword> =
            own_terms.keys().map(|term| term.parse()).collect::<Result<_, _>>()?;
        keywords.extend(texts.iter().filter_map(|text| text.parse().ok()));
        let mut options = SpotOptions::default();
        options.min_score = 0.0;
        Ok(Self { own_terms, listed, terms: Terms::new(&keywords, options)?, truth })
    }

    /// Every candidate in `language` in `recordings`, which play `tempo` times as fast as the reference.
    pub fn examples(&self, recordings: &[(String, Vec<Block>)], language: &str, tempo: f64) -> Vec<Example> {
        let of_recording = |(name, blocks): &(String, Vec<Block>)| {
            let counts = |hit: &Hit| {
                *hit.language == *language
                    && !matches!(&self.truth, Truth::Words(_, terms) if hit.evidence.sound_errors > 0.0 && terms.homophones.contains(&*hit.query))
            };
            let example = |hit: Hit| Example {
                is_right: self.judge(&hit, name, Time::from_seconds(hit.span.middle().seconds() * tempo)),
                is_own: self.own_terms.contains_key(&*hit.query),
                recording: name.clone(),
                hit,
            };
            Spotter::spot_all(&self.terms, blocks).into_iter().filter(counts).map(example).collect::<Vec<_>>()
        };
        recordings.par_iter().flat_map_iter(of_recording).collect()
    }

    /// Whether `hit` is right; nothing where the reference does not say.
    fn judge(&self, hit: &Hit, recording: &str, time: Time) -> Option<bool> {
        let of_term = |term: &str, by_words: Option<bool>| {
            let place = self.own_terms.get(term).copied();
            let is_right =
                place.map_or(by_words == Some(true), |place| self.listed.is_spoken(place, recording, time));
            let is_unscored = self.listed.is_unscored(place, recording, time) || by_words != Some(false);
            (is_right || !is_unscored).then_some(is_right)
        };
        match &self.truth {
            Truth::Utterances(utterances) => of_term(&hit.query, utterances.judge(hit, recording, time)),
            Truth::Words(reference, terms) => {
                let term = terms.respellings.get(&*hit.query).map_or(&*hit.query, String::as_str);
                match of_term(term, reference.judge(term, &hit.form, recording, time)) {
                    // Whoever seeks "Rebekah" must be shown "Rebecca", since nothing in the sound tells them apart.
                    Some(false) if hit.evidence.same_name && !self.own_terms.contains_key(&*hit.query) => {
                        of_term(&hit.heard, reference.judge(&hit.heard, &hit.heard, recording, time))
                    }
                    verdict => verdict,
                }
            }
        }
    }
}

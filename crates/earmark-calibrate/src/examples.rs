//! Labelled candidates to fit on.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use earmark_engine::{Block, Time};
use earmark_spot::{Hit, Keyword, SpotOptions, Spotter, Terms, dictionary_words};
use fastrand::Rng;
use rayon::prelude::*;

use crate::fit::Row;
use crate::reference::Reference;

/// Words said more often than this are too common to be searched for.
const MOST_USES: usize = 40;
/// One in this many of the spoken phrases, of each length, becomes a term.
const PHRASE_SHARES: [(usize, usize); 3] = [(2, 4), (3, 10), (4, 10)];
/// For each spoken word, this many terms are never spoken: common ones and rare ones. They set
/// how often a searched term is expected to be absent.
const ABSENT_SHARES: [(bool, f32); 2] = [(false, 0.35), (true, 0.01)];
/// And this many are rare spellings of words that are spoken.
const HOMOPHONE_SHARE: f32 = 0.12;
const RARE_ZIPF: f32 = 3.3;

pub struct TrainingTerms {
    all: Terms,
    /// These count only where their own sound was heard. Elsewhere they would be a crowd of absent
    /// names, each chosen to be near a spoken word.
    homophones: BTreeSet<String>,
}

pub struct Example {
    pub hit: Hit,
    /// Which copy of the audio it is in.
    pub copy: usize,
    /// The recording's place in the reference.
    pub recording: usize,
    pub is_right: Option<bool>,
}

/// The set's terms, and thousands more made from its words: a few hundred would fit too few names.
pub fn training_terms(reference: &Reference) -> Result<TrainingTerms> {
    let mut rng = Rng::with_seed(1);
    let mut uses = BTreeMap::new();
    for (word, _) in reference.words.values().flatten() {
        *uses.entry(word.as_str()).or_insert(0) += 1;
    }
    let is_plain = |word: &str| word.len() >= 3 && word.bytes().all(|letter| letter.is_ascii_lowercase());
    let is_searchable = |word: &str| is_plain(word) && uses[word] <= MOST_USES;

    let mut texts: BTreeSet<String> =
        uses.keys().filter(|word| is_searchable(word)).map(|&word| word.to_owned()).collect();
    let word_count = texts.len() as f32;
    let dictionary: BTreeMap<_, _> =
        dictionary_words().map(|(word, zipf, sound)| (word, (zipf, sound))).collect();
    let is_rare = |word: &str| dictionary.get(word).is_none_or(|&(zipf, _)| zipf < RARE_ZIPF);
    for (length, one_in) in PHRASE_SHARES {
        for run in reference.words.values().flat_map(|words| words.windows(length)) {
            let ends = [&*run[0].0, &*run[length - 1].0];
            // Pairs with a rare word are mostly full names, which matter too much to sample.
            let is_wanted = rng.usize(..one_in) == 0 || (length == 2 && ends.into_iter().any(is_rare));
            if is_wanted && ends.into_iter().all(is_searchable) {
                texts.insert(run.iter().map(|(word, _)| word.as_str()).collect::<Vec<_>>().join(" "));
            }
        }
    }
    let sounds: BTreeSet<_> =
        texts.iter().filter_map(|word| Some(dictionary.get(word.as_str())?.1)).collect();
    let homophones = dictionary.iter().filter(|&(word, (_, sound))| {
        is_plain(word)
            && word.len() >= 5
            && is_rare(word)
            && !uses.contains_key(word)
            && !sound.is_empty()
            && sounds.contains(sound)
    });
    let homophones = rng.choose_multiple(homophones, (HOMOPHONE_SHARE * word_count) as usize);
    let homophones: BTreeSet<String> = homophones.into_iter().map(|(&word, _)| word.to_owned()).collect();
    texts.extend(homophones.iter().cloned());
    for (wants_rare, share) in ABSENT_SHARES {
        let unspoken = dictionary
            .keys()
            .filter(|word| is_plain(word) && !uses.contains_key(*word) && is_rare(word) == wants_rare);
        texts.extend(
            rng.choose_multiple(unspoken, (share * word_count) as usize)
                .into_iter()
                .map(|&word| word.to_owned()),
        );
    }
    for term in &reference.terms {
        texts.remove(&term.to_lowercase());
    }

    let own: Vec<Keyword> = reference.terms.iter().map(|term| term.parse()).collect::<Result<_, _>>()?;
    let made = texts.iter().filter_map(|text| text.parse().ok());
    let mut options = SpotOptions::default();
    options.min_score = 0.0;
    Ok(TrainingTerms {
        all: Terms::new(&own.into_iter().chain(made).collect::<Vec<_>>(), options)?,
        homophones,
    })
}

/// Every candidate in `recordings`, which play `tempo` times as fast as the reference.
pub fn collect(
    terms: &TrainingTerms,
    recordings: &[(String, Vec<Block>)],
    reference: &Reference,
    copy: usize,
    tempo: f64,
) -> Result<Vec<Example>> {
    let of_recording = |(name, blocks): &(String, Vec<Block>)| {
        let recording = reference.words.keys().position(|known| known == name);
        let recording = recording.with_context(|| format!("words.ctm has no recording {name}"))?;
        let example = |hit: Hit| {
            let time = Time::from_seconds(hit.span.middle().seconds() * tempo);
            let mut is_right = reference.judge(&hit.query, &hit.form, name, time);
            // Whoever seeks "Rebekah" must be shown "Rebecca", since nothing in the sound tells them apart.
            if is_right == Some(false) && hit.evidence.same_name && !reference.terms.contains(&*hit.query) {
                is_right = reference.judge(&hit.heard, &hit.heard, name, time);
            }
            Example { hit, copy, recording, is_right }
        };
        let counts = |hit: &Hit| hit.evidence.sound_errors == 0.0 || !terms.homophones.contains(&*hit.query);
        Ok(Spotter::spot_all(&terms.all, blocks).into_iter().filter(counts).map(example).collect())
    };
    let all: Result<Vec<Vec<_>>> = recordings.par_iter().map(of_recording).collect();
    Ok(all?.into_iter().flatten().collect())
}

/// Rows of up to `most_features`. Most examples are plainly wrong or plainly right, so a weighted
/// sample stands in for those.
pub fn thinned<'a>(examples: impl Iterator<Item = &'a Example>, most_features: usize) -> Vec<Row> {
    let mut rng = Rng::with_seed(2);
    let row = |example: &Example| {
        let (is_right, evidence) = (example.is_right?, &example.hit.evidence);
        let is_remote =
            !evidence.is_in_lattice() && evidence.sound_errors > 0.5 && evidence.rival_zipf > RARE_ZIPF;
        let one_in = match is_right {
            true if evidence.same_letters && evidence.confidence > 0.9 => 4,
            false if is_remote => 20,
            false if evidence.lattice < -8.0 && evidence.sound_errors > 0.5 => 3,
            _ => 1,
        };
        let features = evidence.features().iter().take(most_features).map(|&(_, value)| value).collect();
        (rng.u8(..one_in) == 0).then_some(Row { features, is_right, weight: one_in.into() })
    };
    examples.filter_map(row).collect()
}

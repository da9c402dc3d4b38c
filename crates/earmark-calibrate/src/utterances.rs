//! Terms and truth for languages other than English, whose references give only whole utterances.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Context, Result};
use earmark_engine::eval::TOLERANCE;
use earmark_engine::{Hit, Span, Time, Tongue};
use fastrand::Rng;
use serde::Deserialize;

/// Words said more often than this are too common to be searched for.
const MOST_USES: usize = 40;
/// One in this many pairs of words becomes a term.
const PAIR_SHARE: usize = 3;
/// In characters. An utterance this short is one word, with no context to tell homophones by.
const LONE_WORD: usize = 8;

#[derive(Deserialize)]
struct Row {
    recording: String,
    start: Time,
    end: Time,
    text: String,
}

pub struct Utterances {
    tongue: Tongue,
    by_recording: BTreeMap<String, Vec<(Span, String)>>,
}

fn letters(text: &str) -> String {
    text.chars().filter(|character| character.is_alphanumeric()).collect()
}

impl Utterances {
    pub fn read(set: &Path, tongue: Tongue) -> Result<Self> {
        let (path, mut by_recording) = (set.join("utterances.tsv"), BTreeMap::<_, Vec<_>>::new());
        let reader = csv::ReaderBuilder::new().delimiter(b'\t').quoting(false).from_path(&path);
        for row in reader.with_context(|| format!("cannot read {}", path.display()))?.deserialize() {
            let Row { recording, start, end, text } = row.with_context(|| path.display().to_string())?;
            by_recording.entry(recording).or_default().push((Span::new(start, end).widened(TOLERANCE), text));
        }
        Ok(Self { tongue, by_recording })
    }

    /// Nouns and pairs of nouns that someone might search for. Each is absent from most recordings.
    pub fn terms(&self) -> BTreeSet<String> {
        let (mut uses, mut rng) = (BTreeMap::<String, usize>::new(), Rng::with_seed(1));
        for (_, text) in self.by_recording.values().flatten() {
            let words = self.tongue.words(text);
            for run in words.split(|&(_, is_noun)| !is_noun) {
                let pairs = run.windows(2).filter(|_| rng.usize(..PAIR_SHARE) == 0);
                let lone = Some(text.clone())
                    .filter(|text| text.chars().count() <= LONE_WORD && !text.contains(' '));
                let texts = run
                    .chunks(1)
                    .chain(pairs)
                    .map(|words| words.iter().map(|word| word.0).collect::<String>());
                lone.map_or_else(|| texts.collect(), |word| vec![word])
                    .iter()
                    .for_each(|text| *uses.entry(letters(text)).or_default() += 1);
            }
        }
        // Short words in hiragana are verbs and scraps.
        let is_searchable = |text: &str| match text.chars().count() {
            ..2 => false,
            2..4 => !text.chars().all(|character| ('ぁ'..='ゖ').contains(&character)),
            _ => true,
        };
        uses.into_iter()
            .filter(|(text, uses)| *uses <= MOST_USES && is_searchable(text))
            .map(|(text, _)| text)
            .collect()
    }

    /// Whether the term of `hit` was said at `time`; nothing where the reference cannot say.
    pub fn judge(&self, hit: &Hit, recording: &str, time: Time) -> Option<bool> {
        let term = letters(&hit.query);
        let near = self
            .by_recording
            .get(recording)?
            .iter()
            .filter(|(span, _)| (span.start..=span.end).contains(&time));
        let near: Vec<_> = near.map(|(_, text)| text).collect();
        let is_whole_in = |text: &&String| {
            let words: Vec<_> = self.tongue.words(text).into_iter().map(|(word, _)| letters(word)).collect();
            (0..words.len()).any(|first| {
                (first..words.len().min(first + 8)).any(|last| words[first..=last].concat() == term)
            })
        };
        let is_homophone =
            hit.evidence.sound_errors == 0.0 && near.iter().all(|text| text.chars().count() <= LONE_WORD);
        match near.iter().filter(|text| letters(text).contains(&term)).map(is_whole_in).reduce(|a, b| a || b)
        {
            None if is_homophone && self.tongue == Tongue::Japanese => None,
            None => Some(false),
            Some(is_whole) => is_whole.then_some(true),
        }
    }
}

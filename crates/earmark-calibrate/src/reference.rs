//! What was really said in a set of recordings.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use anyhow::Result;
use earmark_engine::eval::{self, TOLERANCE, Transcript};
use earmark_engine::{Span, Time};

const LONGEST_PHRASE: usize = 5;

pub struct Reference {
    /// The set's own terms, whose occurrences are listed, and their places in `listed`.
    pub terms: BTreeMap<String, usize>,
    /// Each recording's words, in lower case.
    pub words: BTreeMap<String, Vec<(String, Span)>>,
    listed: eval::Reference,
    /// Every short run of words, by its letters and its recording's name.
    runs: HashMap<(String, String), Vec<Span>>,
}

fn letters(text: &str) -> String {
    text.to_lowercase().replace([' ', '\''], "")
}

impl Reference {
    pub fn read(set: &Path) -> Result<Self> {
        let (listed, transcript) =
            (eval::Reference::read_tables(set)?, Transcript::read(&set.join("words.ctm"))?);
        let (mut words, mut runs) = (BTreeMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
        for (recording, voice) in transcript.voices() {
            words
                .entry(recording.to_owned())
                .or_default()
                .extend(voice.map(|(word, span)| (word.to_owned(), span)));
        }
        for (recording, words) in &words {
            for run in (1..=LONGEST_PHRASE).flat_map(|count| words.windows(count)) {
                let text: String = run.iter().map(|(word, _)| letters(word)).collect();
                let span = Span::new(run[0].1.start, run[run.len() - 1].1.end).widened(TOLERANCE);
                runs.entry((text, recording.clone())).or_default().push(span);
            }
        }
        let terms = listed.terms().iter().map(|term| term.text.clone()).zip(0..).collect();
        Ok(Self { terms, words, listed, runs })
    }

    pub fn recording_count(&self) -> usize {
        self.words.len()
    }

    /// Whether `term` was said at `time`; nothing where the reference does not say, or has only
    /// `form`, the plural or possessive that matched.
    pub fn judge(&self, term: &str, form: &str, recording: &str, time: Time) -> Option<bool> {
        let has_run = |letters: String| {
            let mut spans = self.runs.get(&(letters, recording.to_owned())).into_iter().flatten();
            spans.any(|span| span.start <= time && time <= span.end)
        };
        let place = self.terms.get(term).copied();
        let is_right = place
            .map_or_else(|| has_run(letters(term)), |place| self.listed.is_spoken(place, recording, time));
        let is_unscored = self.listed.is_unscored(place, recording, time)
            || has_run(letters(form))
            || has_run(letters(term) + "s");
        (is_right || !is_unscored).then_some(is_right)
    }
}

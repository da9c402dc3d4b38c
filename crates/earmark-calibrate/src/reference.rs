//! What was really said in a set of English recordings, word by word.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use anyhow::Result;
use earmark_engine::eval::{TOLERANCE, Transcript};
use earmark_engine::{Span, Time};

const LONGEST_PHRASE: usize = 5;

pub struct Reference {
    /// Each recording's words, in lower case.
    pub words: BTreeMap<String, Vec<(String, Span)>>,
    /// Every short run of words, by its letters and its recording's name.
    runs: HashMap<(String, String), Vec<Span>>,
}

fn letters(text: &str) -> String {
    text.to_lowercase().replace([' ', '\''], "")
}

impl Reference {
    pub fn read(set: &Path) -> Result<Self> {
        let transcript = Transcript::read(&set.join("words.ctm"))?;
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
        Ok(Self { words, runs })
    }

    /// Whether `term` was said at `time`; nothing where the reference has only
    /// `form`, the plural or possessive that matched.
    pub fn judge(&self, term: &str, form: &str, recording: &str, time: Time) -> Option<bool> {
        let has_run = |letters: String| {
            let mut spans = self.runs.get(&(letters, recording.to_owned())).into_iter().flatten();
            spans.any(|span| span.start <= time && time <= span.end)
        };
        let is_right = has_run(letters(term));
        (is_right || !(has_run(letters(form)) || has_run(letters(term) + "s"))).then_some(is_right)
    }
}

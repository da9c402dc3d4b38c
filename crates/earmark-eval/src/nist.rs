//! References in NIST's formats: words in RTTM or CTM, and the scored audio in an ECF.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use earmark_audio::{Length, Span, Time};
use serde::Deserialize;

use crate::reference::{Channel, composed};
use crate::text::read_text;
use crate::{Error, Reference, TOLERANCE, Term};

const RTTM_TYPES: &str =
    "A/P CB EDIT FILLER IP LEXEME NO_RT_METADATA NOSCORE NON-LEX NON-SPEECH SEGMENT SPEAKER SPKR-INFO SU";

/// What NIST's files call a recording: its file's stem, as one field.
pub fn nist_name(recording: &str) -> String {
    let stem = Path::new(recording).file_stem().map_or(recording.into(), |stem| stem.to_string_lossy());
    stem.replace(char::is_whitespace, "_")
}

pub(crate) fn same_name(a: &str, b: &str) -> Error {
    Error::new(
        format!("{a} and {b}"),
        "a reference knows a recording by its file's stem, and theirs is the same; rename one",
    )
}

struct Word {
    /// As words are compared.
    text: String,
    span: Span,
    /// A fragment or a filled pause begins no phrase.
    may_begin: bool,
}

fn comparable(word: &str) -> String {
    composed(&word.trim_matches([',', '.', ';', ':', '!', '?', '"']).replace('’', "'").to_lowercase())
}

/// A channel, and a speaker in it.
type Voice = (Channel, String);

/// The words of an RTTM or CTM file.
pub struct Transcript {
    /// In order.
    words: BTreeMap<Voice, Vec<Word>>,
}

/// Seconds, with either decimal mark.
pub(crate) fn seconds(text: &str) -> Option<f64> {
    text.trim().replace(',', ".").parse().ok().filter(|seconds: &f64| (0.0..1e9).contains(seconds))
}

pub(crate) fn span_of(start: &str, length: &str) -> Result<Span, String> {
    let (start, length) = seconds(start)
        .zip(seconds(length))
        .ok_or_else(|| format!("{start:?} and {length:?} are not a start and a duration in seconds"))?;
    Ok(Span::new(Time::from_seconds(start), Time::from_seconds(start) + Length::from_seconds(length)))
}

pub(crate) fn channel_number(text: &str) -> Result<u32, String> {
    match text.trim() {
        "A" | "a" => Ok(1),
        "B" | "b" => Ok(2),
        number => number.parse().map_err(|_| format!("{text:?} is not a channel; write 1, 2, A or B")),
    }
}

impl Transcript {
    /// Reads RTTM or CTM, which are told apart by their lines.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let mut words: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (number, line) in (1..).zip(read_text(path)?.lines()) {
            let read = read_line(line)
                .map_err(|problem| Error::new(format!("{}, line {number}", path.display()), problem))?;
            if let Some((voice, word)) = read {
                words.entry(voice).or_default().push(word);
            }
        }
        if words.is_empty() {
            return Err(Error::new(
                path.display(),
                "it has no words; a reference is CTM, or RTTM with LEXEME lines",
            ));
        }
        words.values_mut().for_each(|words| words.sort_by_key(|word| word.span.start));
        Ok(Self { words })
    }

    /// Each recording's name with the words of one of its speakers, in lower case.
    pub fn voices(&self) -> impl Iterator<Item = (&str, impl Iterator<Item = (&str, Span)>)> {
        self.words
            .iter()
            .map(|(((name, _), _), words)| (&**name, words.iter().map(|word| (&*word.text, word.span))))
    }

    /// Where `terms` occur. Without an `ecf`, each recording is taken to end with its last word.
    pub fn reference(&self, terms: Vec<Term>, ecf: Option<&Path>) -> Result<Reference, Error> {
        let mut reference = Reference { terms, is_subset: ecf.is_some(), ..Reference::default() };
        let mut ends = HashMap::new();
        for ((channel, _), words) in &self.words {
            reference.excerpts.insert(channel.clone(), vec![Span::ALL]);
            let end = ends.entry(channel).or_insert(Time::ZERO);
            *end = words.iter().map(|word| word.span.end).fold(*end, Time::max);
        }
        reference.trials = ends.values().map(|end| end.seconds()).sum();
        if let Some(path) = ecf {
            (reference.excerpts, reference.trials) = read_ecf(path, &reference)?;
        }
        reference.trials = reference.trials.round();

        let mut by_first_word: HashMap<String, Vec<_>> = HashMap::new();
        for (place, term) in reference.terms.iter().enumerate() {
            let phrase: Vec<_> = term.text.split_whitespace().map(comparable).collect();
            by_first_word
                .entry(phrase.first().cloned().unwrap_or_default())
                .or_default()
                .push((place, phrase));
        }
        for ((channel, _), words) in &self.words {
            for (at, first) in words.iter().enumerate().filter(|(_, word)| word.may_begin) {
                for (term, phrase) in by_first_word.get(&first.text).into_iter().flatten() {
                    let Some(run @ [.., last]) = words.get(at..at + phrase.len()) else { continue };
                    let span = Span::new(first.span.start, last.span.end);
                    if run.iter().map(|word| &word.text).eq(phrase)
                        && run.windows(2).all(|pair| pair[1].span.start.since(pair[0].span.end) <= TOLERANCE)
                        && reference.scores(channel, span)
                    {
                        reference.spoken.entry((*term, channel.clone())).or_default().push(span);
                    }
                }
            }
        }
        Ok(reference)
    }
}

fn read_line(line: &str) -> Result<Option<(Voice, Word)>, String> {
    let line = line.split(";;").next().unwrap_or_default();
    let is_type = |field: &str| RTTM_TYPES.split(' ').any(|known| known.eq_ignore_ascii_case(field));
    let (file, channel, start, length, text, subtype, speaker) = match line
        .split_whitespace()
        .collect::<Vec<_>>()[..]
    {
        [] => return Ok(None),
        [first, ..] if first.starts_with('#') => return Ok(None),
        [kind, file, channel, start, length, text, subtype, speaker, ..] if is_type(kind) => {
            if !kind.eq_ignore_ascii_case("LEXEME") {
                return Ok(None);
            }
            (file, channel, start, length, text, subtype, speaker)
        }
        [file, channel, start, length, text] | [file, channel, start, length, text, _] => {
            (file, channel, start, length, text, "", "")
        }
        _ => return Err("a CTM line has 5 or 6 fields and an RTTM line 9, separated by spaces".to_owned()),
    };
    let may_begin = !["frag", "fp"].iter().any(|kind| kind.eq_ignore_ascii_case(subtype));
    let word = Word { text: comparable(text), span: span_of(start, length)?, may_begin };
    Ok(Some((((composed(file), channel_number(channel)?), speaker.to_owned()), word)))
}

#[derive(Deserialize)]
struct Ecf {
    #[serde(default)]
    excerpt: Vec<Excerpt>,
}

#[derive(Deserialize)]
struct Excerpt {
    #[serde(rename = "@audio_filename")]
    file: String,
    #[serde(rename = "@channel")]
    channel: String,
    #[serde(rename = "@tbeg")]
    start: String,
    #[serde(rename = "@dur")]
    length: String,
    #[serde(rename = "@source_type", default)]
    source_type: String,
}

/// The excerpts, under the names that `words` has for their files, and their trials.
fn read_ecf(path: &Path, words: &Reference) -> Result<(BTreeMap<Channel, Vec<Span>>, f64), Error> {
    let refuse = |problem: String| Error::new(path.display(), problem);
    let ecf: Ecf = quick_xml::de::from_str(&read_text(path)?)
        .map_err(|error| refuse(format!("not a NIST ecf ({error})")))?;
    let (mut excerpts, mut trials) = (BTreeMap::<_, Vec<_>>::new(), 0.0);
    for Excerpt { file, channel, start, length, source_type } in ecf.excerpt {
        let span = span_of(&start, &length).map_err(refuse)?;
        let name =
            words.channel(&file, None).map_or_else(|| nist_name(&composed(&file)), |(name, _)| name.clone());
        excerpts.entry((name, channel_number(&channel).map_err(refuse)?)).or_default().push(span);
        // Each side of a call is listed, but the call counts once.
        trials += span.length().seconds() * if source_type == "splitcts" { 0.5 } else { 1.0 };
    }
    if !excerpts.keys().any(|channel| words.excerpts.contains_key(channel)) {
        return Err(refuse(
            "none of its excerpts is of a file and channel that the reference has".to_owned(),
        ));
    }
    Ok((excerpts, trials))
}

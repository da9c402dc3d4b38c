//! Teaches a keyword from spoken examples.

use std::ffi::OsStr;
use std::num::NonZeroUsize;
use std::sync::Arc;

use earmark_archive::{Archive, Archived, Example, Voice};
use earmark_audio::{Decoder, Length, Segmenter, Shape, Source, Span, Time};
use earmark_lattice::{Coverage, Word, WordReader};
use earmark_sound::{trim, unlike_the_rest};
use earmark_spot::{Aliases, Consensus, Query, Tongue};
use rayon::prelude::*;

use crate::models::{ENGLISH, Models};
use crate::recognition::Recognition;
use crate::stream::{Part, Stream, Treatment};
use crate::{Engine, Error, ErrorKind, Player};

const MOST_EXAMPLES: usize = 2000;
/// Characters of a sound's spelling that name it.
const LONGEST_NAME: usize = 40;
/// With its silence.
const LONGEST_CLIP: Length = Length::from_millis(30_000);
/// In samples. The recogniser is unsure of a lone word, so it hears each example with each of these pauses around it.
const PAUSES: [usize; 4] = [4000, 0, 800, 1600];
/// With more examples than this, once each is enough.
const FEW_EXAMPLES: usize = 10;

/// Where a keyword is said: a clip, a folder of clips, or a span of a recording.
#[derive(Clone, Debug)]
pub struct Saying {
    source: Source,
    span: Option<Span>,
}

impl Saying {
    /// All of `source`, or only `span`.
    pub fn new(source: Source, span: Option<Span>) -> Self {
        Self { source, span }
    }

    /// Reads `SOURCE`, or `SOURCE@START-END`, as in `news.mp3@1:23.5-1:24.2`.
    pub fn parse(text: &OsStr) -> Self {
        let with_span = || {
            let (source, times) =
                text.to_str().filter(|text| !std::path::Path::new(text).exists())?.rsplit_once('@')?;
            let (start, end) = times.split_once(['-', '–'])?;
            Some(Self::new(
                Source::parse(source),
                Some(Span { start: start.parse().ok()?, end: end.parse().ok()? }),
            ))
        };
        with_span().unwrap_or_else(|| Self::new(Source::parse(text), None))
    }

    fn name(&self) -> String {
        self.span
            .map_or(self.source.to_string(), |span| format!("{}@{}-{}", self.source, span.start, span.end))
    }

    /// Its trimmed samples, and the language of its recording if the archive knows that.
    fn read(&self, archive: &Archive) -> Result<(Vec<f32>, Option<String>), Error> {
        let refuse = |problem: &str| Error::new(ErrorKind::NotHeard, format!("{}: {problem}", self.name()));
        let wanted = self.span.unwrap_or(Span::new(Time::ZERO, Time::ZERO + LONGEST_CLIP));
        if wanted.end <= wanted.start || wanted.length() > LONGEST_CLIP {
            return Err(refuse("its end must come after its start, by at most 30 s"));
        }
        let archived = archive.recall(&self.source, None)?;
        let source = match &archived {
            Some(archived) => archive.media_named(&self.source, archived)?,
            None => self.source.clone(),
        };
        let track = archived.as_ref().and_then(|it| NonZeroUsize::new(it.track)).unwrap_or(NonZeroUsize::MIN);
        let (mut position, mut kept) = (Time::ZERO, Vec::new());
        let mut stream = Stream::new(&source, Decoder::open(&source, track)?, Treatment::default());
        for part in &mut stream {
            match part {
                Part::Samples(samples) => {
                    let offset =
                        |time: Time| samples.len().min(time.max(position).since(position).samples() as usize);
                    kept.extend(&samples[offset(wanted.start)..offset(wanted.end)]);
                    position += Length::of(&samples);
                }
                Part::Unheard(span, _) if span.overlaps(wanted) && !kept.is_empty() => {
                    return Err(refuse("some of its audio is missing"));
                }
                Part::Unheard(span, _) => position = span.end,
            }
            match self.span {
                _ if position <= wanted.end => {}
                Some(_) => break,
                None => {
                    return Err(refuse(
                        "it is too long; point to the keyword in it, as in FILE@1:23.5-1:24.2",
                    ));
                }
            }
        }
        if self.span.is_none() {
            stream.finish()?;
        }
        if kept.is_empty() {
            return Err(refuse(&format!("it has no audio there; the recording ends at {position}")));
        }
        let language = archived.and_then(|archived| archived.languages().next().map(str::to_owned));
        Ok((trim(&kept).map_err(|problem| refuse(&problem))?.to_vec(), language))
    }
}

/// What enrolling did.
#[derive(Debug)]
#[non_exhaustive]
pub struct Enrolled {
    /// The keyword as it now stands. If it has no examples, it was not kept.
    pub voice: Voice,
    /// How many of its examples are new.
    pub added: usize,
    /// Those that were left out, each with the reason.
    pub left_out: Vec<Error>,
}

/// At nearly full scale.
fn integers(samples: &[f32]) -> Vec<i16> {
    let scale = 30_000.0 / samples.iter().fold(0.0, |peak: f32, sample| peak.max(sample.abs()));
    samples.iter().map(|sample| (sample * scale).round() as i16).collect()
}

pub(crate) fn floats(example: &Example) -> Vec<f32> {
    example.samples.iter().map(|&sample| f32::from(sample) / 32768.0).collect()
}

impl Engine {
    /// Adds `sayings` to the keyword `name` in `archive`. If it `recognises`, the recogniser hears every example
    /// that it has not yet, in the engine's language, or else that of the example's recording, or else English.
    /// Otherwise no model is loaded, and the new examples serve only [`SpokenTerms`](crate::SpokenTerms).
    pub fn enrol(
        &self,
        archive: &Archive,
        name: &str,
        sayings: Vec<Saying>,
        recognises: bool,
    ) -> Result<Enrolled, Error> {
        let before = archive.find_voice(name)?;
        let mut voice = before.clone().map_or_else(|| Voice::new(name), Ok)?;
        let expand = |Saying { source, span }| {
            source.expand().into_iter().map(move |source| Ok(Saying::new(source?, span)))
        };
        let (sayings, old): (Vec<Result<_, Error>>, _) =
            (sayings.into_iter().flat_map(expand).collect(), voice.examples.len());
        if old + sayings.len() > MOST_EXAMPLES {
            return Err(Error::new(
                ErrorKind::Setup,
                format!("a keyword has at most {MOST_EXAMPLES} examples; a few are enough"),
            ));
        }
        let read = |saying: Result<Saying, Error>| {
            saying.and_then(|saying| Ok((saying.name(), saying.read(archive)?)))
        };
        let (mut left_out, mut languages) = (Vec::new(), vec![None; old]);
        let leave_out =
            |origin: &str, reason: &str| Error::new(ErrorKind::NotHeard, format!("{origin}: {reason}"));
        for saying in self.encoder.run(|| Ok(sayings.into_par_iter().map(read).collect::<Vec<_>>()))? {
            match saying {
                Ok((origin, (samples, language))) => {
                    let samples = integers(&samples);
                    if voice.examples.iter().any(|known| known.samples == samples) {
                        left_out.push(leave_out(&origin, "it has been enrolled already"));
                    } else {
                        voice.examples.push(Example { origin, samples, heard: None });
                        languages.push(language);
                    }
                }
                Err(error) if error.is_fatal() => return Err(error),
                Err(error) => left_out.push(error),
            }
        }
        let is_unlike = match recognises && !voice.examples.is_empty() {
            true => self.spell(&mut voice, &languages, old)?,
            false => self
                .encoder
                .run(|| Ok(unlike_the_rest(&Vec::from_iter(voice.examples.iter().map(floats)))))?,
        };
        for (example, is_unlike) in voice.examples.split_off(old).into_iter().zip(&is_unlike[old..]) {
            let reason = match example.heard.as_ref().map(|(_, heard)| heard.first()) {
                _ if !is_unlike => {
                    voice.examples.push(example);
                    continue;
                }
                Some(Some(heard)) => format!("it is unlike the other examples, and was heard as {heard:?}"),
                Some(None) => "no word was heard in it".to_owned(),
                None => "it is unlike the other examples".to_owned(),
            };
            left_out.push(leave_out(&example.origin, &reason));
        }
        if !voice.examples.is_empty() {
            archive.keep_voice(&voice, before.as_ref())?;
        }
        Ok(Enrolled { added: voice.examples.len() - old, voice, left_out })
    }

    /// A query for whatever sounds like `span` of an archived recording, as if that were a keyword's one
    /// example. Nothing is kept.
    pub fn query_by_sound(&self, player: &Player, recording: &Archived, span: Span) -> Result<String, Error> {
        let span = recording.part(span)?;
        let refuse = |problem: &str| Error::usage(format!("cannot search for that sound: {problem}"));
        if span.length() > LONGEST_CLIP {
            return Err(refuse("it is too long; select a name, or a few words"));
        }
        let samples = integers(trim(&player.samples(recording, span)?).map_err(|problem| refuse(&problem))?);
        let mut voice = Voice::default();
        voice.examples.push(Example { origin: String::new(), samples, heard: None });
        let first =
            player.archive.blocks(recording, Span::new(span.middle(), span.end))?.next().transpose()?;
        let language =
            first.filter(|block| block.coverage == Coverage::Heard).map(|block| block.language.to_string());
        self.spell(&mut voice, &[language.or(recording.languages().next().map(str::to_owned))], 0)?;
        let plain = |spelling: &String| {
            spelling.replace(|c: char| !c.is_alphanumeric() && c != '\'', " ").to_lowercase()
        };
        let spellings: Vec<_> = voice.spellings.iter().map(plain).collect();
        let first = spellings.first().ok_or_else(|| refuse("no word was heard in it; select all of one"))?;
        let name: String = first.trim().replace([' ', '\''], "-").chars().take(LONGEST_NAME).collect();
        let query = format!("@like-{name} = {}", spellings.join(" | "));
        Query::parse(&query, &Aliases::default()).map(|_| query).map_err(|_| refuse("select fewer words"))
    }

    /// Hears the examples and sets the spellings. Returns, for each example, whether it is unlike the others of its language.
    fn spell(&self, voice: &mut Voice, languages: &[Option<String>], old: usize) -> Result<Vec<bool>, Error> {
        let models = &self.workers()?.models;
        let pauses = &PAUSES[..if voice.examples.len() <= FEW_EXAMPLES { PAUSES.len() } else { 1 }];
        let unheard = voice.examples.iter_mut().zip(languages).filter(|(example, _)| example.heard.is_none());
        let language_of = |known: &Option<String>| {
            self.language().map(|it| it.code()).or(known.as_deref()).unwrap_or(ENGLISH).into()
        };
        let unheard: Vec<(_, Arc<str>)> =
            unheard.map(|(example, known)| (example, language_of(known))).collect();
        unheard.iter().try_for_each(|(_, language)| models.recogniser(language).map(drop))?;
        let hear = |(example, language): (&mut Example, Arc<str>)| {
            let readings = pauses
                .iter()
                .map(|&pause| reading(models, &floats(example), pause, &language))
                .filter(|it| !it.is_empty())
                .collect();
            example.heard = Some((language.to_string(), readings));
        };
        self.encoder.run(|| {
            unheard.into_par_iter().for_each(hear);
            Ok(())
        })?;

        let heard: Vec<_> = voice.examples.iter().flat_map(|example| &example.heard).collect();
        let (mut is_unlike, mut spellings) = (vec![false; heard.len()], Vec::new());
        for language in heard.iter().map(|(language, _)| language).collect::<std::collections::BTreeSet<_>>()
        {
            let places: Vec<_> = (0..heard.len()).filter(|&at| heard[at].0 == *language).collect();
            // New examples cannot change what a keyword means; nor can the second of two.
            let settled = places.partition_point(|&at| at < old).max(usize::from(places.len() == 2));
            let consensus = Consensus::of(
                Tongue::of(language),
                &Vec::from_iter(places.iter().map(|&at| &heard[at].1[..])),
                settled,
            );
            places.iter().zip(consensus.is_unlike).for_each(|(&at, its)| is_unlike[at] = its);
            spellings.extend(consensus.spellings);
        }
        voice.spellings = spellings;
        Ok(is_unlike)
    }
}

/// What the recogniser writes for `samples`, between pauses of the given length.
fn reading(models: &Models, samples: &[f32], pause: usize, language: &Arc<str>) -> String {
    let mut segmenter = Segmenter::new(Time::ZERO);
    // Faint noise, since the recogniser never met digital silence.
    let pause: Vec<_> = (0..pause as u32)
        .map(|at| (at.wrapping_mul(at).wrapping_mul(2_654_435_761) >> 24) as f32 / 4e5 - 3.2e-4)
        .collect();
    segmenter.push(&[&pause, samples, &pause].concat());
    segmenter.end();
    let windows = std::iter::from_fn(|| segmenter.pop(Shape::BRISK))
        .map(|window| Recognition::in_language(models, window, language));
    let blocks: Vec<_> =
        Recognition::finish_all(windows.collect()).into_iter().flat_map(|it| it.blocks).collect();
    Word::join(&WordReader::read_all(&blocks))
}

//! What a recording says, gathered from its lattice, and given as stories or as windows.

use std::collections::BTreeMap;
use std::ops::Range;

use earmark_audio::{Length, Span, Time};
use earmark_lattice::Block;
use earmark_models::SentenceEncoder;
use earmark_spot::Spotter;
use rayon::prelude::*;

use crate::keywords::Detection;
use crate::meaning::{Content, MeaningModel};
use crate::pieces::{Piece, PieceReader};
use crate::vector::{add, softmax};
use crate::{Classifier, Error, Story, TopicScore, boundaries, story_words};

/// In columns of text: about six words. Less than this gets no topic.
const LEAST_SPEECH: f32 = 36.0;
/// What the recogniser makes of noise, or of the wrong language, has less confidence than this.
const LEAST_CONFIDENCE: f32 = 0.6;
/// The share of a window's evidence that comes from the stories that it is in.
const CONTEXT: f32 = 0.7;
/// A story takes in up to this much of the pauses around it.
const MARGIN: Length = Length::from_millis(400);

/// The windows in which topics are given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Windowing {
    length: Length,
    step: Length,
}

impl Default for Windowing {
    fn default() -> Self {
        Self { length: Length::from_millis(30_000), step: Length::from_millis(10_000) }
    }
}

impl Windowing {
    /// Windows of `length`, each starting `step` after the one before.
    pub fn new(length: Length, step: Length) -> Result<Self, Error> {
        match (5_000..=600_000).contains(&length.millis()) && step.millis() >= 1000 && step <= length {
            true => Ok(Self { length, step }),
            false => Err(Error::new(
                "a window is from 5 s to 10 minutes long, and its step is from 1 s to its length",
            )),
        }
    }

    fn spans(self, end: Time) -> impl Iterator<Item = Span> {
        let starts = std::iter::successors(Some(Time::ZERO), move |&start| {
            (start + self.length < end).then(|| start + self.step)
        });
        starts
            .map(move |start| Span::new(start, end.min(start + self.length)))
            .filter(|span| span.start < span.end)
    }
}

/// What one window is about.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TopicWindow {
    /// The window.
    pub span: Span,
    /// Best first. There are none where there is too little speech, or the best is too unsure.
    pub topics: Vec<TopicScore>,
}

/// Gathers a recording's [`Speech`] as its blocks come.
pub struct SpeechReader {
    classifier: Classifier,
    pieces: PieceReader,
    /// For each of the classifier's scorers, made when its language is first heard.
    spotters: BTreeMap<usize, Spotter>,
    detections: Vec<Vec<(Time, Detection)>>,
    end: Time,
}

impl SpeechReader {
    /// A reader for `classifier`.
    pub fn new(classifier: &Classifier) -> Self {
        let (pieces, spotters, end) = Default::default();
        let detections = vec![Vec::new(); classifier.scorers.len()];
        Self { classifier: classifier.clone(), pieces, spotters, detections, end }
    }

    /// Takes the next block.
    pub fn push(&mut self, block: &Block) {
        self.end = block.span.end;
        self.take(Some(block));
    }

    fn take(&mut self, block: Option<&Block>) {
        self.pieces.push(block);
        let Classifier { model, scorers, .. } = &self.classifier;
        let ours = block.and_then(|block| model.table_for(&block.language)).filter(|_| !scorers.is_empty());
        if let Some(table) = ours {
            self.spotters.entry(table).or_insert_with(|| Spotter::new(scorers[table].terms()));
        }
        for (&table, spotter) in &mut self.spotters {
            let hits = match block.filter(|_| ours == Some(table)) {
                Some(block) => spotter.push(block),
                None => spotter.flush(),
            };
            let detections =
                hits.iter().filter_map(|hit| Some((hit.span.middle(), scorers[table].detection(hit)?)));
            self.detections[table].extend(detections);
        }
    }

    /// The stories so far, of a recording that goes on. The last may grow, and boundaries may still move.
    pub fn stories_so_far(&mut self, encoder: &SentenceEncoder) -> Vec<Story> {
        let speech = self.take_speech(Some(encoder));
        let stories = speech.stories();
        (self.pieces.pieces, self.detections) = (speech.pieces, speech.detections);
        stories
    }

    /// Ends the recording. Stories, and topics by meaning, need the `encoder`.
    pub fn finish(mut self, encoder: Option<&SentenceEncoder>) -> Speech {
        self.take(None);
        self.take_speech(encoder)
    }

    fn take_speech(&mut self, encoder: Option<&SentenceEncoder>) -> Speech {
        let (mut pieces, mut detections) =
            (std::mem::take(&mut self.pieces.pieces), std::mem::take(&mut self.detections));
        detections.iter_mut().for_each(|found| found.sort_by_key(|&(time, _)| time));
        let stories = encoder.map_or(Vec::new(), |encoder| {
            pieces
                .par_iter_mut()
                .filter(|piece| piece.meaning.is_empty())
                .for_each(|piece| piece.meaning = encoder.encode(&piece.text));
            boundaries::divide(&pieces)
        });
        Speech { classifier: self.classifier.clone(), pieces, detections, stories, end: self.end }
    }
}

/// What a recording says.
pub struct Speech {
    classifier: Classifier,
    pieces: Vec<Piece>,
    detections: Vec<Vec<(Time, Detection)>>,
    /// Places in `pieces`.
    stories: Vec<Range<usize>>,
    end: Time,
}

/// Pieces that reach into a span, each with the share of it that does.
struct Stretch<'a> {
    span: Span,
    pieces: Vec<(usize, &'a Piece, f32)>,
}

impl Stretch<'_> {
    /// Columns of text in each language.
    fn languages(&self) -> BTreeMap<&str, f32> {
        let mut sizes = BTreeMap::new();
        self.pieces
            .iter()
            .for_each(|(_, piece, share)| *sizes.entry(&*piece.language).or_default() += share * piece.size);
        sizes
    }

    fn size(&self) -> f32 {
        self.languages().values().sum()
    }

    fn language(&self) -> &str {
        self.languages().into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).map_or("", |(language, _)| language)
    }

    fn is_speech(&self) -> bool {
        let sure: f32 =
            self.pieces.iter().map(|(_, piece, share)| share * piece.size * piece.confidence).sum();
        self.size() >= LEAST_SPEECH && sure >= LEAST_CONFIDENCE * self.size()
    }
}

impl Speech {
    /// Its stories, in order. There are none unless it was finished with an encoder.
    pub fn stories(&self) -> Vec<Story> {
        let story = |places: &Range<usize>| {
            let (pieces, span) = (&self.pieces[places.clone()], self.span_of(places));
            let best = self.topics(&self.stretch(span), |_, _| ()).into_iter().next();
            let (topic, score) = best.map(|best| (best.topic, best.score)).unzip();
            Story { span, topic, score, keywords: story_words::keywords(pieces) }
        };
        self.stories.par_iter().map(story).collect()
    }

    /// The topics of its windows. By meaning, a window leans on the stories that it is in.
    pub fn windows(&self, windowing: Windowing) -> Vec<TopicWindow> {
        let of_story = |places| {
            self.classifier.meaning().map(|model| self.judge(model, &self.stretch(self.span_of(places))))
        };
        let stories: Vec<_> = self.stories.par_iter().filter_map(of_story).collect();
        let in_context = |stretch: &Stretch, own: &mut [f32]| {
            own.iter_mut().for_each(|score| *score *= 1.0 - CONTEXT);
            let size = stretch.size();
            for &(place, piece, share) in &stretch.pieces {
                let story = &stories[self.stories.partition_point(|story| story.end <= place)];
                add(own, CONTEXT * share * piece.size / size, story);
            }
        };
        let spans: Vec<_> = windowing.spans(self.end).collect();
        spans
            .into_par_iter()
            .map(|span| TopicWindow { span, topics: self.topics(&self.stretch(span), in_context) })
            .collect()
    }

    /// The codes of its languages that the classifier was not made for, if there is more than a few words of them.
    pub fn foreign_languages(&self) -> Vec<String> {
        let whole = self.stretch(Span::ALL);
        let foreign = whole
            .languages()
            .into_iter()
            .filter(|&(code, size)| size >= LEAST_SPEECH && !self.classifier.knows(code));
        foreign.map(|(code, _)| code.to_owned()).collect()
    }

    fn span_of(&self, places: &Range<usize>) -> Span {
        let words = Span::new(self.pieces[places.start].span.start, self.pieces[places.end - 1].span.end);
        let middle = |place: usize| {
            let (before, after) = (self.pieces.get(place.checked_sub(1)?)?, self.pieces.get(place)?);
            Some(Span::new(before.span.end, after.span.start.max(before.span.end)).middle())
        };
        words.widened(MARGIN).within(Span::new(
            middle(places.start).unwrap_or(Time::ZERO),
            middle(places.end).unwrap_or(self.end),
        ))
    }

    fn stretch(&self, span: Span) -> Stretch<'_> {
        let first = self.pieces.partition_point(|piece| piece.span.end <= span.start);
        let pieces =
            (first..).zip(&self.pieces[first..]).take_while(|(_, piece)| piece.span.start < span.end);
        let share = |piece: &Piece| {
            (piece.span.within(span).length().seconds() / piece.span.length().seconds().max(0.01)) as f32
        };
        Stretch { span, pieces: pieces.map(|(place, piece)| (place, piece, share(piece))).collect() }
    }

    fn judge(&self, model: &MeaningModel, stretch: &Stretch) -> Vec<f32> {
        let mut content = Content::default();
        for &(_, piece, share) in &stretch.pieces {
            content.add(&model.vocabulary, &piece.text, (&piece.meaning, piece.size), share);
        }
        model.judge(&content, self.classifier.knows(stretch.language()))
    }

    /// `adjust` may change the scores by meaning before they become probabilities.
    fn topics(&self, stretch: &Stretch, adjust: impl Fn(&Stretch, &mut [f32])) -> Vec<TopicScore> {
        let Classifier { model, options, scorers, .. } = &self.classifier;
        match (self.classifier.meaning(), model.table_for(stretch.language())) {
            _ if !stretch.is_speech() => Vec::new(),
            (Some(model), _) if !self.stories.is_empty() => {
                let mut scores = self.judge(model, stretch);
                adjust(stretch, &mut scores);
                let ranked = self.classifier.ranked(softmax(&scores, 1.0).into_iter().enumerate());
                if ranked[0].score >= options.min_score { ranked } else { Vec::new() }
            }
            (None, Some(table)) => {
                let found = &self.detections[table];
                let within = found[found.partition_point(|&(time, _)| time < stretch.span.start)..].iter();
                let within: Vec<_> =
                    within.take_while(|&&(time, _)| time < stretch.span.end).map(|&(_, it)| it).collect();
                self.classifier.ranked(scorers[table].judge(&within, options.bias))
            }
            _ => Vec::new(),
        }
    }
}

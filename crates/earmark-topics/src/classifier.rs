//! A topic model, used by one method.

use std::sync::Arc;

use earmark_models::SentenceEncoder;
use serde::{Deserialize, Serialize};

use crate::keywords::{KeywordTable, Scorer};
use crate::meaning::{Content, MeaningModel};
use crate::vector::softmax;
use crate::{Error, TopicModel};

/// How topics are told apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Method {
    /// By weighted words, joined with the sentence encoder. A score is a probability.
    Meaning,
    /// By keywords that are spotted in the lattice. A score is the paper's F, a log-likelihood.
    Keywords,
}

/// How to use a model. Start from [`Default`] and set the fields that matter.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TopicOptions {
    /// By default, [the model's own](TopicModel::method).
    pub method: Option<Method>,
    /// By meaning, speech gets no topic unless one is at least this probable.
    pub min_score: f32,
    /// By keywords, whether to take off each topic's score on random keywords. It is never taken off for text.
    pub bias: bool,
}

impl Default for TopicOptions {
    fn default() -> Self {
        Self { method: None, min_score: 0.2, bias: true }
    }
}

/// How well one topic fits.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TopicScore {
    /// Its name.
    pub topic: String,
    /// Higher is better; see [`Method`].
    pub score: f32,
}

/// A model, made ready for any number of recordings or texts. Clones share the work.
#[derive(Clone)]
pub struct Classifier {
    pub(crate) model: TopicModel,
    pub(crate) options: TopicOptions,
    /// For each of the model's languages, if the method is [`Method::Keywords`].
    pub(crate) scorers: Arc<[Scorer]>,
    method: Method,
}

impl Default for Classifier {
    fn default() -> Self {
        Self::new(TopicModel::default(), TopicOptions::default()).expect("the defaults agree")
    }
}

impl Classifier {
    /// Refuses options that `model` cannot serve.
    pub fn new(model: TopicModel, options: TopicOptions) -> Result<Self, Error> {
        let method = options.method.unwrap_or(model.method());
        let problem = match method {
            _ if !(0.0..=1.0).contains(&options.min_score) => "a score is from 0 to 1",
            Method::Meaning if model.method() != method => {
                "this topic model was trained with --method keywords, and serves no other; train it again without that"
            }
            Method::Meaning if !options.bias => "the bias term is a part of --method keywords",
            Method::Keywords if options.min_score != TopicOptions::default().min_score => {
                "scores by keywords are not probabilities, so they take no --min-score"
            }
            Method::Keywords if !model.0.keywords.iter().any(KeywordTable::has_a_choice) => {
                "fewer than two of this model's topics have keywords; use the default method"
            }
            _ => {
                let tables = model.0.keywords.iter().filter(|_| method == Method::Keywords);
                let scorers = tables.map(|table| Scorer::new(table, model.topics().len())).collect();
                return Ok(Self { model, options, scorers, method });
            }
        };
        Err(Error::new(problem))
    }

    /// Its options and model, to send to another machine that has the same release.
    pub fn to_bytes(&self) -> Vec<u8> {
        let options = postcard::to_vec(&self.options).expect("options are plain data");
        [options, self.model.to_bytes()].concat()
    }

    /// The classifier that gave `bytes`.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let (options, model) =
            postcard::take_from_bytes(bytes).map_err(|error| Error::new(error.to_string()))?;
        Self::new(TopicModel::from_bytes(model).map_err(Error::new)?, options)
    }

    /// Its model.
    pub fn model(&self) -> &TopicModel {
        &self.model
    }

    /// Its method.
    pub fn method(&self) -> Method {
        self.method
    }

    /// Whether the model was made for the language whose code is `language`. If not, that gets no topic
    /// by keywords, and is otherwise judged by its meaning alone, which is less accurate.
    pub fn knows(&self, language: &str) -> bool {
        self.model.table_for(language).is_some()
            || (self.method == Method::Meaning && self.model.0.is_described)
    }

    pub(crate) fn meaning(&self) -> Option<&MeaningModel> {
        self.model.0.meaning.as_ref().filter(|_| self.method == Method::Meaning)
    }

    pub(crate) fn ranked(&self, scores: impl IntoIterator<Item = (usize, f32)>) -> Vec<TopicScore> {
        let named =
            |(topic, score): (usize, f32)| TopicScore { topic: self.model.topics()[topic].clone(), score };
        let mut scores: Vec<_> = scores.into_iter().map(named).collect();
        scores.sort_by(|a, b| b.score.total_cmp(&a.score));
        scores
    }

    /// The topics of written `text`, best first. There are none if it has no words, or no keywords.
    /// By meaning, it needs an `encoder`.
    pub(crate) fn classify(
        &self,
        text: &str,
        language: &str,
        encoder: Option<&SentenceEncoder>,
    ) -> Vec<TopicScore> {
        match (
            self.meaning().zip(encoder),
            self.model.table_for(language).and_then(|it| self.scorers.get(it)),
        ) {
            (Some((model, encoder)), _) if text.contains(char::is_alphanumeric) => {
                let mut content = Content::default();
                content.add(&model.vocabulary, text, (&encoder.encode(text), 1.0), 1.0);
                self.ranked(
                    softmax(&model.judge(&content, self.knows(language)), 1.0).into_iter().enumerate(),
                )
            }
            (None, Some(scorer)) => self.ranked(scorer.judge(&scorer.detections(text), false)),
            _ => Vec::new(),
        }
    }
}

//! How often a classifier gives labelled texts their own topics.

use std::collections::{BTreeMap, HashMap};

use earmark_models::SentenceEncoder;
use earmark_spot::Tongue;
use rayon::prelude::*;
use serde::Serialize;

use crate::features::language_of;
use crate::story::topic_key;
use crate::texts::BATCH;
use crate::{Classifier, Error, LabelledText, Method};

/// The figures. It serialises as `earmark topics eval` prints it.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Evaluation {
    /// The share of texts whose own topic came first. A text that got none counts as wrong.
    pub accuracy: f64,
    /// The share whose own topic was among the first two.
    pub top2: f64,
    /// And the first three.
    pub top3: f64,
    /// What always answering with these texts' commonest topic would score.
    pub majority: f64,
    /// How many texts there are.
    pub texts: usize,
    /// For each of the texts' topics, how many of its texts were given each topic. No topic is `""`.
    pub confusion: BTreeMap<String, BTreeMap<String, usize>>,
    /// The topic given to each text, in order.
    pub predicted: Vec<Option<String>>,
    /// How many texts are in each language that the model was not made for, by its code.
    #[serde(skip)]
    pub foreign: BTreeMap<String, usize>,
    /// The texts' topics that the model lacks.
    #[serde(skip)]
    pub unknown_topics: Vec<String>,
}

impl Classifier {
    /// Classifies `texts`, which are in `language` or else in the one that each one's script suggests.
    /// `encoder` is asked for only if it is needed.
    pub fn evaluate<'a, E: From<Error>>(
        &self,
        mut texts: impl Iterator<Item = Result<LabelledText, Error>>,
        language: Option<&str>,
        encoder: impl Fn() -> Result<&'a SentenceEncoder, E>,
    ) -> Result<Evaluation, E> {
        let mut names: HashMap<_, _> =
            self.model.topics().iter().map(|name| (topic_key(name), name.clone())).collect();
        let (mut figures, mut within) = (Evaluation::default(), [0; 3]);
        // A script cannot tell French from English, but a model of French is hardly tried on English.
        let other = self
            .model
            .languages()
            .find(|code| Tongue::of(code) == Tongue::Other)
            .filter(|_| !self.knows("en"));
        let language_of = |text: &str| match language.unwrap_or_else(|| language_of(text)) {
            "en" if language.is_none() => other.unwrap_or("en"),
            code => code,
        };
        while let batch @ [_, ..] = &texts.by_ref().take(BATCH).collect::<Result<Vec<_>, _>>()?[..] {
            let encoder = (self.method() == Method::Meaning).then(&encoder).transpose()?;
            let classify = |it: &LabelledText| self.classify(&it.text, language_of(&it.text), encoder);
            for (text, ranked) in batch.iter().zip(batch.par_iter().map(classify).collect::<Vec<_>>()) {
                let own = names.entry(topic_key(&text.topic)).or_insert_with(|| {
                    figures.unknown_topics.push(text.topic.trim().to_owned());
                    text.topic.trim().to_owned()
                });
                let rank = ranked.iter().position(|score| score.topic == *own).unwrap_or(usize::MAX);
                within.iter_mut().skip(rank).for_each(|count| *count += 1);
                let given = ranked.into_iter().next().map(|best| best.topic);
                *figures
                    .confusion
                    .entry(own.clone())
                    .or_default()
                    .entry(given.clone().unwrap_or_default())
                    .or_default() += 1;
                figures.predicted.push(given);
                if let Some(code) = Some(language_of(&text.text)).filter(|code| !self.knows(code)) {
                    *figures.foreign.entry(code.to_owned()).or_default() += 1;
                }
            }
        }
        figures.texts = figures.predicted.len();
        if figures.texts == 0 {
            return Err(Error::new("there are no texts to classify").into());
        }
        let share = |count: usize| count as f64 / figures.texts as f64;
        let commonest = figures.confusion.values().map(|row| row.values().sum()).max().unwrap_or(0);
        let ([accuracy, top2, top3], majority) = (within.map(share), share(commonest));
        Ok(Evaluation { accuracy, top2, top3, majority, ..figures })
    }
}

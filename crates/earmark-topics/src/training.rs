//! Makes a topic model from labelled texts, in one pass over them.

use std::collections::HashMap;
use std::sync::Arc;

use earmark_models::SentenceEncoder;
use rayon::prelude::*;

use crate::features::language_of;
use crate::keywords::{Counts, KeywordTable};
use crate::meaning::{Examples, MeaningModel};
use crate::model::{Parts, news_at_large};
use crate::story::{topic_key, topic_name};
use crate::texts::BATCH;
use crate::{Error, KeywordChoice, LabelledText, Method, TopicModel};

const MOST_TOPICS: usize = 500;
const LONGEST_NAME: usize = 200;
const MOST_TEXTS: usize = 2_000_000;
const MOST_KEYWORDS: usize = 50_000;
/// A language with a smaller share of the texts, and fewer than this many, is there by accident.
const LEAST_OF_A_LANGUAGE: (f32, usize) = (0.05, 200);

/// How to train. Start from [`Default`] and set the fields that matter.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TrainOptions {
    /// With [`Method::Keywords`] the model serves only that method, and needs no encoder.
    pub method: Method,
    /// The code of the texts' language. By default each text's script decides, and Latin letters are English.
    pub language: Option<String>,
    /// Which nouns are fit to be keywords.
    pub choice: KeywordChoice,
    /// How many keywords each language gets.
    pub keywords: usize,
}

impl Default for TrainOptions {
    fn default() -> Self {
        Self { method: Method::Meaning, language: None, choice: KeywordChoice::default(), keywords: 3000 }
    }
}

/// A new model, and what it was made from.
#[non_exhaustive]
pub struct Trained {
    /// The model.
    pub model: TopicModel,
    /// How many texts each of its topics had.
    pub texts: Vec<usize>,
    /// How many texts had no words, and were passed over.
    pub empty: usize,
}

#[derive(Default)]
struct Topics {
    names: Vec<String>,
    places: HashMap<String, usize>,
    texts: Vec<usize>,
    /// Each topic's name and descriptions.
    descriptions: Vec<String>,
}

impl Topics {
    fn place(&mut self, name: &str) -> Result<usize, Error> {
        let place = *self.places.entry(topic_key(name)).or_insert(self.names.len());
        if place == self.names.len() {
            let name = topic_name(name);
            if place == MOST_TOPICS || !(1..=LONGEST_NAME).contains(&name.chars().count()) {
                let (shown, fix): (String, _) =
                    (name.chars().take(40).collect(), "check which column holds the topics");
                let limits = format!(
                    "a model has up to {MOST_TOPICS} topics, with names of 1 to {LONGEST_NAME} characters"
                );
                return Err(Error::new(format!("cannot take the topic {shown:?}: {limits}; {fix}")));
            }
            self.descriptions.push(name.clone());
            self.names.push(name);
            self.texts.push(0);
        }
        Ok(place)
    }

    fn validate(&self) -> Result<(), Error> {
        let empty: Vec<_> = self
            .names
            .iter()
            .zip(&self.texts)
            .filter(|(_, texts)| **texts == 0)
            .map(|(name, _)| format!("{name:?}"))
            .collect();
        Err(Error::new(match &self.names[..] {
            [] => "there are no texts to train on".to_owned(),
            [only] => format!("there is only one topic, {only:?}; a model needs texts of at least two"),
            _ if !empty.is_empty() => {
                format!("every topic needs some text, and there is none for {}", empty.join(", "))
            }
            _ => return Ok(()),
        }))
    }
}

/// Trains on `texts`: examples, or descriptions. Among examples, a description is one more.
/// `encoder` is asked for only if it is needed, and `progress` is told how many texts of all it has encoded.
pub fn train<'a, E: From<Error>>(
    texts: impl Iterator<Item = Result<LabelledText, Error>>,
    options: &TrainOptions,
    encoder: impl Fn() -> Result<&'a SentenceEncoder, E>,
    progress: impl Fn(usize, usize),
) -> Result<Trained, E> {
    if !(1..=MOST_KEYWORDS).contains(&options.keywords) {
        return Err(Error::new(format!("a model has from 1 to {MOST_KEYWORDS} keywords")).into());
    }
    let (mut topics, mut languages, mut examples) =
        (Topics::default(), Vec::<Counts>::new(), Examples::default());
    let (mut read, mut empty, mut is_described) = (0, 0, true);
    for text in texts {
        let LabelledText { topic, text, is_description } = text?;
        let topic = topics.place(&topic)?;
        let text = if is_description && text.trim().is_empty() { topics.names[topic].clone() } else { text };
        read += 1;
        if read > MOST_TEXTS {
            return Err(
                Error::new(format!("there are over {MOST_TEXTS} texts; train on a sample of them")).into()
            );
        }
        if !text.contains(char::is_alphanumeric) {
            empty += 1;
            continue;
        }
        let language = options.language.as_deref().unwrap_or_else(|| language_of(&text));
        let place =
            languages.iter().position(|counts| counts.language == language).unwrap_or(languages.len());
        languages.extend((place == languages.len()).then(|| Counts::new(language)));
        languages[place].push(topic, &text);
        topics.texts[topic] += 1;
        is_described &= is_description;
        if is_described {
            topics.descriptions[topic] += &format!("\n{text}");
        }
        if options.method == Method::Meaning {
            examples.push(topic, &text);
        }
    }
    topics.validate()?;

    let fewest = ((LEAST_OF_A_LANGUAGE.0 * (read - empty) as f32) as usize).min(LEAST_OF_A_LANGUAGE.1);
    languages.retain(|counts| counts.texts >= fewest);
    languages.sort_by_key(|counts| std::cmp::Reverse(counts.texts));
    let count = topics.names.len();
    let keywords: Vec<_> =
        languages.into_iter().map(|counts| counts.choose(count, options.choice, options.keywords)).collect();
    let meaning = match options.method {
        Method::Keywords if !keywords.iter().any(KeywordTable::has_a_choice) => {
            return Err(Error::new(
                "fewer than two topics have nouns that are long enough to be keywords; add more text",
            )
            .into());
        }
        Method::Keywords => None,
        Method::Meaning if is_described => {
            Some(MeaningModel::describing(&topics.descriptions, &news_at_large().centre, encoder()?))
        }
        Method::Meaning => {
            let (encoder, mut meanings) = (encoder()?, Vec::new());
            for starts in examples.starts.chunks(BATCH) {
                progress(meanings.len(), examples.starts.len());
                meanings.par_extend(starts.par_iter().map(|text| encoder.encode(text)));
            }
            Some(examples.fit(meanings, count))
        }
    };
    let model = TopicModel(Arc::new(Parts { topics: topics.names, keywords, meaning, is_described }));
    Ok(Trained { model, texts: topics.texts, empty })
}

//! Fits a [`MeaningModel`] to examples, or makes one from descriptions.

use std::cmp::Reverse;

use earmark_models::SentenceEncoder;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::svm::{Plane, Point};
use super::{Head, MEANING_WEIGHT, MeaningModel, Vocabulary, Weights};
use crate::features::for_each_feature;
use crate::vector::{direction, mean, softmax, unit};

/// In bytes: more than the encoder reads.
const START: usize = 1536;
const MOST_FEATURES: usize = 300_000;
/// With this many texts, a feature that only one of them has is left out.
const MANY_TEXTS: usize = 200;
/// Sharpness is fitted on texts that a trial fit did not see: one fold of these, or more if that has few.
const FOLDS: usize = 5;
const ENOUGH_HELD_OUT: usize = 1000;
/// For cosines with descriptions. Fitted on news in English and Korean.
const DESCRIPTION_SHARPNESS: f32 = 12.0;

/// A text's topic, and how often it has each feature.
type Counted = (usize, Vec<(u32, f32)>);

/// Training texts, reduced to what is needed of them.
#[derive(Default)]
pub(crate) struct Examples {
    /// Each feature's number, and how many texts hold it.
    features: FxHashMap<Box<str>, (u32, u32)>,
    texts: Vec<Counted>,
    /// The start of each. They are encoded last, so that a fault in the texts is found before that slow work.
    pub starts: Vec<Box<str>>,
}

impl Examples {
    pub fn push(&mut self, topic: usize, text: &str) {
        let mut counts = FxHashMap::default();
        for_each_feature(text, |feature| {
            let next = self.features.len() as u32;
            let (number, holders) = match self.features.get_mut(feature) {
                Some(known) => known,
                None => self.features.entry(feature.into()).or_insert((next, 0)),
            };
            let count = counts.entry(*number).or_insert(0.0);
            *holders += u32::from(*count == 0.0);
            *count += 1.0;
        });
        self.texts.push((topic, counts.into_iter().collect()));
        self.starts.push(text[..text.floor_char_boundary(START)].into());
    }

    /// `meanings` are those of [`Examples::starts`].
    pub fn fit(self, meanings: Vec<Vec<f32>>, topics: usize) -> MeaningModel {
        let Self { features, texts, .. } = self;
        let (mut places, fewest) = (vec![None; features.len()], if texts.len() < MANY_TEXTS { 1 } else { 2 });
        let mut kept: Vec<_> = features.into_iter().filter(|(_, (_, holders))| *holders >= fewest).collect();
        kept.sort_unstable_by_key(|&(_, (number, holders))| (Reverse(holders), number));
        kept.truncate(MOST_FEATURES);
        kept.sort_unstable();
        (0..).zip(&kept).for_each(|(place, (_, (number, _)))| places[*number as usize] = Some(place));
        let features = kept.into_iter().map(|(feature, (_, holders))| (feature, holders)).collect();
        let (vocabulary, centre) = (Vocabulary { features, texts: texts.len() as u32 }, mean(&meanings));
        let point = |((topic, counts), meaning): (Counted, Vec<f32>)| {
            let counts =
                counts.into_iter().filter_map(|(number, count)| Some((places[number as usize]?, count)));
            (vocabulary.point(counts, &centre, &meaning), topic)
        };
        let points: Vec<_> = texts.into_par_iter().zip(meanings).map(point).collect();
        let [joint, general] = [vocabulary.features.len(), 0].map(|words| Head::fit(&points, topics, words));
        MeaningModel { vocabulary, centre, joint: Some(joint), general }
    }
}

/// A plane for each topic. Topics count equally, however many texts they have.
fn planes<'a>(
    points: impl Iterator<Item = &'a (Point, usize)> + Clone + Sync,
    topics: usize,
    words: usize,
) -> Vec<Plane> {
    let plane = |topic| {
        let marked: Vec<_> = points.clone().map(|(point, its)| (point, *its == topic)).collect();
        let ours = marked.iter().filter(|(_, is_ours)| *is_ours).count().max(1);
        Plane::fit(&marked, marked.len() as f32 / (topics * ours) as f32, words)
    };
    (0..topics).into_par_iter().map(plane).collect()
}

impl Head {
    fn fit(points: &[(Point, usize)], topics: usize, words: usize) -> Self {
        let weights = |Plane { words, meaning, bias }| {
            let scale = words.iter().fold(1e-12f32, |top, weight: &f32| top.max(weight.abs())) / 127.0;
            Weights {
                words: words.iter().map(|weight| (weight / scale).round() as i8).collect(),
                scale,
                meaning,
                bias,
            }
        };
        let topics_weights = planes(points.iter(), topics, words).into_iter().map(weights).collect();
        Self { topics: topics_weights, sharpness: sharpness(points, topics, words) }
    }
}

/// The sharpness that gives unseen texts' topics the most probability.
fn sharpness(points: &[(Point, usize)], topics: usize, words: usize) -> f32 {
    // Folds go round within each topic, so that none lacks one.
    let mut seen = vec![0; topics];
    let fold_of = |(_, topic): &(Point, usize)| {
        seen[*topic] += 1;
        seen[*topic] % FOLDS
    };
    let (folds, mut trials): (Vec<_>, _) = (points.iter().map(fold_of).collect(), Vec::new());
    for fold in 0..FOLDS {
        let part = |is_held| {
            points.iter().zip(&folds).filter(move |(_, its)| (**its == fold) == is_held).map(|(it, _)| it)
        };
        if trials.len() < ENOUGH_HELD_OUT {
            let planes = planes(part(false), topics, words);
            let margins = |point| planes.iter().map(|plane| plane.margin(point)).collect::<Vec<_>>();
            trials.extend(
                part(true)
                    .filter(|(_, topic)| seen[*topic] > 1)
                    .map(|(point, topic)| (margins(point), *topic)),
            );
        }
    }
    // A weak prior decides where there are few trials, or no errors among them.
    let belief = |sharpness: f32| {
        let fit: f32 =
            trials.iter().map(|(margins, topic)| softmax(margins, sharpness)[*topic].max(1e-9).ln()).sum();
        fit - (sharpness / 4.0).ln().powi(2)
    };
    let choices =
        (4..=64).map(|quarters| quarters as f32 / 4.0).map(|sharpness| (belief(sharpness), sharpness));
    choices.max_by(|a, b| a.0.total_cmp(&b.0)).expect("there are choices").1
}

impl MeaningModel {
    /// A topic lies where the phrases of its name and description do on average, as seen from `centre`.
    /// That beats encoding the description whole.
    pub fn describing(descriptions: &[String], centre: &[f32], encoder: &SentenceEncoder) -> Self {
        let place = |description: &String| {
            let phrases = description
                .split([',', ';', ':', '\n', '、', '，', '；', '：', '。'])
                .flat_map(|it| it.split(". "));
            let phrases = phrases.filter(|phrase| phrase.contains(char::is_alphanumeric));
            let mut directions: Vec<_> =
                phrases.map(|phrase| direction(centre, &encoder.encode(phrase))).collect();
            directions.push(vec![0.0; centre.len()]);
            unit(mean(&directions))
        };
        let places: Vec<_> = descriptions.par_iter().map(place).collect();
        let middle = mean(&places);
        let weights = |place: &Vec<f32>| Weights {
            words: Vec::new(),
            scale: 0.0,
            meaning: direction(&middle, place),
            bias: 0.0,
        };
        let general = Head {
            topics: places.iter().map(weights).collect(),
            sharpness: DESCRIPTION_SHARPNESS / MEANING_WEIGHT,
        };
        Self { vocabulary: Vocabulary::default(), centre: centre.to_vec(), joint: None, general }
    }
}

//! The hits of whole-word HMMs, which are read from the audio itself.

use std::sync::Arc;

use earmark_archive::Voice;
use earmark_audio::Time;
use earmark_sound::{Detection, MatchOptions, WordModel, WordSpotter};
use earmark_spot::Hit;
use rayon::prelude::*;

use crate::enrolment::floats;
use crate::parts::{each_recording, open, read_parts};
use crate::stream::Part;
use crate::{Engine, Error, Event, Input};

/// Keywords that were taught by voice, trained once for any number of recordings. Clones share them.
#[derive(Clone)]
pub struct SpokenTerms {
    labels: Arc<[Arc<str>]>,
    models: Arc<[WordModel]>,
    options: MatchOptions,
}

impl SpokenTerms {
    /// Trains an HMM for each of `voices`, whose hits will carry the label that is beside it.
    pub fn new(voices: &[(String, Voice)], options: MatchOptions) -> Self {
        let train =
            |(_, voice): &(_, Voice)| WordModel::train(&Vec::from_iter(voice.examples.iter().map(floats)));
        let labels = voices.iter().map(|(label, _)| label.as_str().into()).collect();
        Self { labels, models: voices.par_iter().map(train).collect::<Vec<_>>().into(), options }
    }

    fn hit(&self, detection: Detection) -> Hit {
        let mut hit = Hit::default();
        (hit.query, hit.span, hit.score) =
            (self.labels[detection.word].clone(), detection.span, detection.score);
        hit.acoustic = Some((detection.confidence, detection.verification));
        hit
    }
}

impl Engine {
    /// The places where `terms` are spoken, by their HMMs. It reads the media, even of an archived recording,
    /// and it is an error for that recording if the media has gone.
    pub fn spot_spoken(
        &self,
        input: Input,
        terms: &SpokenTerms,
    ) -> impl Iterator<Item = Result<Event<Hit>, Error>> + use<> {
        let (engine, terms) = (self.clone(), terms.clone());
        each_recording(input, move |input, mut recording| {
            let (engine, terms, treatment) =
                (engine.clone(), terms.clone(), engine.treatment(&recording.survey));
            let stream = open(input, &mut recording, treatment)?;
            let start = {
                let terms = terms.clone();
                move |time| WordSpotter::new(terms.models.clone(), terms.options, time)
            };
            let mut spotter = start(Time::ZERO);
            Ok(read_parts(recording, stream, move |_, part| {
                let samples = if let Some(Part::Samples(samples)) = part { Some(&samples[..]) } else { None };
                let found = engine.encoder.run(|| Ok(spotter.push(samples)))?;
                if let Some(Part::Unheard(span, _)) = part {
                    spotter = start(span.end);
                }
                Ok(found.into_iter().map(|detection| terms.hit(detection)).collect())
            }))
        })
    }
}

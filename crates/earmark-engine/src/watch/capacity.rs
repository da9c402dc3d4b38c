//! Loads the models that the stations need, and says whether this machine can keep up with them.

use std::collections::BTreeMap;
use std::time::Instant;

use earmark_audio::{SAMPLE_RATE, Segmenter, Shape, Time};
use earmark_models::LanguageChoice;
use rayon::prelude::*;
use tracing::{info, warn};

use super::Plan;
use super::desk::Desk;
use crate::models::{ENGLISH, Recogniser};
use crate::workers::Workers;
use crate::{Error, Language};

/// In seconds of audio.
const TRIAL: usize = 10;
/// All the work for a station, against its encoder's alone: for Parakeet, and for Whisper, which also decodes.
const OVERHEAD: [f64; 2] = [1.1, 1.5];
/// The share of the machine that may be planned for.
const MOST_LOAD: f64 = 0.9;

/// How many stations in `language` this machine can hear, by a trial on every thread.
fn capacity(workers: &Workers, language: &str, threads: usize) -> Result<f64, Error> {
    let (model, mut rng) = (workers.models.recogniser(language)?, fastrand::Rng::with_seed(0));
    let mut segmenter = Segmenter::new(Time::ZERO);
    segmenter.push(&Vec::from_iter((0..TRIAL * SAMPLE_RATE as usize).map(|_| rng.f32() - 0.5)));
    segmenter.end();
    let (window, began) = (segmenter.pop(Shape::FULL).expect("there is audio"), Instant::now());
    workers.install(|| {
        (0..threads).into_par_iter().for_each(|_| match &model {
            Recogniser::Parakeet(model) => drop(model.recognise(&window)),
            Recogniser::Whisper(model) => {
                drop(model.encode(&window.samples, LanguageChoice::Fixed(language.into()), false))
            }
        })
    });
    Ok((threads * TRIAL) as f64
        / began.elapsed().as_secs_f64()
        / OVERHEAD[usize::from(matches!(model, Recogniser::Whisper(_)))])
}

/// How many stations of `plan` are in each language. One whose language is detected counts as English.
pub(super) fn demand(desk: &Desk, plan: &Plan) -> BTreeMap<Language, f64> {
    let mut counts = BTreeMap::new();
    for station in &plan.stations {
        let language = station.tuning.language.as_ref().or(desk.engine.language());
        *counts.entry(language.cloned().unwrap_or(Language::from_code(ENGLISH))).or_insert(0.0) += 1.0;
    }
    counts
}

pub(super) fn prepare(desk: &Desk) -> Result<(), Error> {
    let (plan, workers) = (desk.plan(), desk.engine.workers()?);
    let detects =
        desk.engine.language().is_none() && plan.stations.iter().any(|it| it.tuning.language.is_none());
    detects.then(|| workers.models.detector()).transpose()?;
    let counts = demand(desk, &plan);
    // A trial is kept, since a later one would share the machine with the stations.
    let (mut load, mut capacities) = (0.0, desk.capacities.lock());
    let is_light =
        plan.origin.is_none() && counts.keys().all(|language| !workers.models.is_whispered(language.code()));
    for (language, count) in &counts {
        workers.models.recogniser(language.code())?;
        if !is_light && !capacities.contains_key(language) {
            capacities.insert(language.clone(), capacity(workers, language.code(), desk.engine.threads())?);
        }
        load += capacities.get(language).map_or(0.0, |capacity| count / capacity);
    }
    if load > MOST_LOAD {
        let smaller = match counts.keys().any(|language| workers.models.is_whispered(language.code())) {
            true => "a smaller Whisper, such as --model openai/whisper-small, ",
            false => "",
        };
        let (cores, fit) =
            (desk.engine.threads() as f64 * load / MOST_LOAD, plan.stations.len() as f64 * MOST_LOAD / load);
        warn!(
            "these stations need about {:.0}% of this machine, so alerts may fall behind, though recording will not; use {smaller}{} cores, or at most {} stations",
            100.0 * load,
            cores.ceil(),
            fit.floor()
        );
    } else if !is_light {
        info!("these stations need about {:.0}% of this machine", 100.0 * load);
    }
    if let Some(Err(error)) = desk.archive.as_ref().map(|_| desk.engine.encoder.model()) {
        warn!(reason = error.to_string(), "each recording is taken as one story");
    }
    Ok(())
}

/// Logs whatever may keep an alert from being raised, or from arriving.
pub(super) fn caution(desk: &Desk) {
    let plan = desk.plan();
    plan.cautions().iter().for_each(|caution| warn!("{caution}"));
    for (recipient, count) in
        desk.couriers.waiting().into_iter().filter(|(name, _)| !plan.recipients.contains_key(name))
    {
        warn!(
            recipient,
            count,
            "alerts are waiting for a recipient that the file no longer has; put its name back to send them"
        );
    }
}

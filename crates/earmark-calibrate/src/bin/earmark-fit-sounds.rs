//! Fits the built-in sound classes and garbage models, and tests the classes by cross-validation.

use std::f32::consts::TAU;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Parser;
use earmark_audio::{Decoder, Piece, SAMPLE_RATE, Source, Time};
use earmark_sound::SoundClass::{self, Music, Noise, Speech};
use earmark_sound::{Background, ClassModel, Labelled, Sorter, Survey};
use rayon::prelude::*;

const FOLDS: usize = 5;
const SECOND: usize = SAMPLE_RATE as usize;
const CLIP: usize = 30 * SECOND;

/// Fits earmark's sound classes, and the garbage models of --method hmm. Each fold of clips is also judged by a model fitted on the others, and
/// those figures are printed. Whatever is made from a clip stays in its fold.
#[derive(Parser)]
struct Arguments {
    /// A folder of clips of speech
    #[arg(long)]
    speech: PathBuf,
    /// A folder of clips of music
    #[arg(long)]
    music: PathBuf,
    /// A folder of noises
    #[arg(long)]
    noise: PathBuf,
    /// A folder of long recordings of clean speech, of which 30 s each are used; repeat for more
    #[arg(long, required = true)]
    talk: Vec<PathBuf>,
    /// Where to write the models
    #[arg(short, long, value_name = "FOLDER")]
    output: PathBuf,
}

struct Clip {
    kind: &'static str,
    fold: usize,
    samples: Vec<f32>,
    labelled: Labelled,
}

/// Up to two minutes of each recording in `folder`.
fn read(folder: &PathBuf) -> Result<Vec<Vec<f32>>> {
    let decode = |source: Result<Source, _>| -> Result<Vec<f32>> {
        let samples = |piece| if let Piece::Samples(samples) = piece { samples } else { Vec::new() };
        Ok(Decoder::open(&source?, NonZeroUsize::MIN)?.flat_map(samples).take(4 * CLIP).collect())
    };
    let clips = Vec::from_iter(Source::parse(folder).expand())
        .into_par_iter()
        .map(decode)
        .collect::<Result<Vec<_>>>()?;
    ensure!(clips.len() >= FOLDS, "{} has fewer than {FOLDS} recordings", folder.display());
    Ok(clips)
}

/// `front`, with `back` under it by `decibels`.
fn mixed(front: &[f32], back: &[f32], decibels: f32) -> Vec<f32> {
    let level =
        |samples: &[f32]| (samples.iter().map(|it| it * it).sum::<f32>() / samples.len() as f32).sqrt();
    let gain = level(front) / level(back) / 10f32.powf(decibels / 20.0);
    front.iter().zip(back.iter().cycle()).map(|(front, back)| front + gain * back).collect()
}

/// Faster and higher by `speed`.
fn sped(samples: &[f32], speed: f32) -> Vec<f32> {
    let between = |at: f32| {
        Some(samples.get(at as usize + 1)? * at.fract() + samples[at as usize] * (1.0 - at.fract()))
    };
    (0..).map_while(|step| between(step as f32 * speed)).take(CLIP).collect()
}

/// Synthetic noise, from white to a rumble.
fn hiss(seed: usize) -> Vec<f32> {
    let (mut rng, mut last, memory) =
        (fastrand::Rng::with_seed(seed as u64), 0.0, 1.0 - 0.6f32.powi(seed as i32));
    let sample = |_| {
        last = memory * last + (rng.f32() - 0.5) * 0.03;
        last
    };
    (0..CLIP / 2).map(sample).collect()
}

/// Synthetic chords, as a jingle might have, at some pace and of some timbre.
fn chords(seed: usize) -> Vec<f32> {
    let mut rng = fastrand::Rng::with_seed(seed as u64);
    let (length, decay, partials) = (rng.usize(SECOND / 4..SECOND), 4.0 * rng.f32().powi(2), rng.u8(1..7));
    let chord = |_| {
        let pitches = [(); 3].map(|()| 150.0 * (f32::from(rng.u8(..30)) / 12.0).exp2());
        (0..length).map(|at| at as f32 / SECOND as f32).map(move |time| {
            let note = |pitch: f32| {
                (1..=partials).map(f32::from).map(|k| (TAU * pitch * k * time).sin() / k).sum::<f32>()
            };
            0.05 * (100.0 * time).min(1.0) * (-decay * time).exp() * pitches.map(note).iter().sum::<f32>()
        })
    };
    (0..CLIP / 2 / length).flat_map(chord).collect()
}

fn clips(arguments: &Arguments) -> Result<Vec<Clip>> {
    let (speech, music, noise) = (read(&arguments.speech)?, read(&arguments.music)?, read(&arguments.noise)?);
    let talk: Vec<_> = arguments.talk.iter().map(read).collect::<Result<Vec<_>>>()?.concat();
    // A partner from the same fold.
    let partner = |clips: &[Vec<f32>], number: usize, turn: usize| {
        let ours: Vec<_> = clips.iter().skip(number % FOLDS).step_by(FOLDS).collect();
        ours[(number / FOLDS + turn) % ours.len()].clone()
    };
    let (mut made, mut rng): (Vec<(_, SoundClass, _, Vec<f32>)>, _) =
        (Vec::new(), fastrand::Rng::with_seed(0));
    for (number, clip) in speech.iter().enumerate() {
        made.push(("speech", Speech, number, clip.clone()));
        made.push((
            "speech over music, 3 to 12 dB",
            Speech,
            number,
            mixed(clip, &partner(&music, number, 1), 3.0 + 9.0 * rng.f32()),
        ));
    }
    for (number, whole) in talk.iter().enumerate() {
        let clip = sped(&whole[whole.len().saturating_sub(2 * CLIP)..], [1.0, 1.15][number % 2]);
        made.push(("talk over music, 5 dB", Speech, number, mixed(&clip, &partner(&music, number, 0), 5.0)));
        made.push(("talk over noise, 5 dB", Speech, number, mixed(&clip, &partner(&noise, number, 0), 5.0)));
        made.push(("talk", Speech, number, clip));
    }
    for (number, clip) in music.iter().enumerate() {
        made.push(("synthetic music", Music, number, chords(number)));
        made.push(("music", Music, number, clip.clone()));
        made.extend(
            [0.8, 0.9, 1.12, 1.25].map(|speed| ("music, at other speeds", Music, number, sped(clip, speed))),
        );
    }
    for (number, clip) in noise.iter().enumerate() {
        made.push(("noise", Noise, number, clip.clone()));
        made.push(("synthetic noise", Noise, number, hiss(number)));
    }
    let clip = |(kind, class, number, samples): (_, _, usize, Vec<f32>)| Clip {
        kind,
        fold: number % FOLDS,
        labelled: Labelled::new(class, &samples),
        samples,
    };
    Ok(made.into_par_iter().map(clip).collect())
}

/// For each second, whether it is speech, music, noise, and skippable.
fn judge(model: &ClassModel, samples: &[f32]) -> Vec<[bool; 4]> {
    let mut survey = Survey::default();
    let mut sorter = Sorter::new(model, Time::ZERO, &mut survey);
    let seconds = [Some(samples), None].map(|samples| sorter.push(samples, &mut survey)).concat();
    let whole = seconds.iter().filter(|second| second.samples.len() == SECOND);
    whole.map(|it| [it.class == Speech, it.class == Music, it.class == Noise, it.is_skippable]).collect()
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let clips = clips(&arguments)?;
    let spoken =
        clips.iter().filter(|clip| ["speech", "talk"].contains(&clip.kind)).map(|clip| &clip.samples[..]);
    std::fs::write(
        arguments.output.join("background.bin"),
        Background::fit(&Vec::from_iter(spoken)).to_bytes(),
    )?;
    let without =
        |fold| clips.iter().filter(|clip| clip.fold != fold).map(|clip| &clip.labelled).collect::<Vec<_>>();
    let mut kinds: Vec<_> = clips.iter().map(|clip| clip.kind).collect();
    kinds.sort_unstable();
    kinds.dedup();
    println!(
        "| Features | Audio | Seconds | Speech | Music | Noise | Skipped |\n|---|---|---|---|---|---|---|"
    );
    for (name, only_the_papers) in [("All", false), ("The paper's", true)] {
        let models: Vec<_> =
            (0..FOLDS).into_par_iter().map(|fold| ClassModel::fit(&without(fold), only_the_papers)).collect();
        for &kind in &kinds {
            let ours = clips.par_iter().filter(|clip| clip.kind == kind);
            let seconds: Vec<_> =
                ours.flat_map_iter(|clip| judge(&models[clip.fold], &clip.samples)).collect();
            let share = |column: usize| {
                seconds.iter().filter(|second| second[column]).count() as f32 / seconds.len() as f32
            };
            println!(
                "| {name} | {kind} | {} | {} |",
                seconds.len(),
                [0, 1, 2, 3].map(|it| format!("{:.3}", share(it))).join(" | ")
            );
        }
    }
    Ok(std::fs::write(
        arguments.output.join("classes.bin"),
        ClassModel::fit(&without(FOLDS), false).to_bytes(),
    )?)
}

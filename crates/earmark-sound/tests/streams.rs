//! The streaming stages, on synthetic sound.

use std::f32::consts::TAU;

use earmark_audio::{Span, Time};
use earmark_sound::{ClassModel, Denoiser, Second, Segment, Sorter, SoundClass, Survey, trim};
use fastrand::Rng;

const RATE: usize = 16_000;

fn noise(rng: &mut Rng, samples: usize, amplitude: f32) -> Vec<f32> {
    (0..samples).map(|_| (rng.f32() - 0.5) * amplitude).collect()
}

/// Struck chords of random notes, two to the second.
fn tune(rng: &mut Rng, seconds: usize) -> Vec<f32> {
    let chord = |_| {
        let pitches = [(); 3].map(|()| 220.0 * (rng.u8(..24) as f32 / 12.0).exp2());
        (0..RATE / 2).map(move |at| {
            let time = at as f32 / RATE as f32;
            let partials = pitches
                .into_iter()
                .flat_map(|pitch| (1..5).map(move |k| (TAU * pitch * k as f32 * time).sin() / k as f32));
            0.08 * (50.0 * time).min(1.0) * (-0.5 * time).exp() * partials.sum::<f32>()
        })
    };
    (0..2 * seconds).flat_map(chord).collect()
}

fn in_pieces<T>(
    rng: &mut Rng,
    mut audio: &[f32],
    most: usize,
    mut push: impl FnMut(Option<&[f32]>) -> Vec<T>,
) -> Vec<T> {
    let mut results = Vec::new();
    while !audio.is_empty() {
        let piece;
        (piece, audio) = audio.split_at(rng.usize(..most).min(audio.len()));
        results.extend(push(Some(piece)));
    }
    results.extend(push(None));
    results
}

fn sort(audio: &[f32], most: usize) -> (Vec<Second>, Survey) {
    let mut survey = Survey::default();
    let mut sorter = Sorter::new(&ClassModel::default(), Time::ZERO, &mut survey);
    (in_pieces(&mut Rng::with_seed(0), audio, most, |piece| sorter.push(piece, &mut survey)), survey)
}

fn denoise(audio: &[f32], most: usize) -> Vec<f32> {
    let mut denoiser = Denoiser::default();
    in_pieces(&mut Rng::with_seed(0), audio, most, |piece| denoiser.push(piece))
}

fn power(samples: impl IntoIterator<Item = f32>) -> f32 {
    samples.into_iter().map(|sample| sample * sample).sum()
}

#[test]
fn piece_sizes_change_nothing_and_no_sample_is_lost_or_not_a_number() {
    for seed in 0..16 {
        let mut rng = Rng::with_seed(seed);
        let part = |_| {
            let length = rng.usize(..if seed < 4 { 700 } else { 9 * RATE });
            match rng.u8(..4) {
                0 => vec![0.0; length],
                1 => noise(&mut rng, length, 99.0).iter().map(|sample| sample.clamp(-1.0, 1.0)).collect(),
                2 => vec![1.0; length],
                _ => tune(&mut rng, length / RATE),
            }
        };
        let audio: Vec<_> = (0..3).flat_map(part).collect();
        let (cleaned, (seconds, survey)) = (denoise(&audio, 700), sort(&audio, 700));
        assert!(cleaned == denoise(&audio, 1 << 30), "seed {seed}");
        assert!(
            cleaned.len() == audio.len() && cleaned.iter().all(|sample| sample.is_finite()),
            "seed {seed}"
        );
        let (whole, its_survey) = sort(&audio, 1 << 30);
        assert!(
            seconds == whole && survey.repeats.fingerprint() == its_survey.repeats.fingerprint(),
            "seed {seed}"
        );
        assert!(seconds.into_iter().flat_map(|second| second.samples).eq(audio), "seed {seed}");
    }
}

#[test]
fn music_noise_and_silence_are_told_apart() {
    let mut rng = Rng::with_seed(0);
    let (seconds, _) =
        sort(&[tune(&mut rng, 15), vec![0.0; 15 * RATE], noise(&mut rng, 15 * RATE, 0.1)].concat(), 5000);
    let expected = [(SoundClass::Music, true), (SoundClass::Silence, false), (SoundClass::Noise, true)];
    assert_eq!([7, 22, 37].map(|at| (seconds[at].class, seconds[at].is_skippable)), expected);
}

#[test]
fn steady_noise_falls_and_the_signal_keeps_its_place() {
    let mut rng = Rng::with_seed(0);
    let burst = |_| [vec![0.0; RATE], tune(&mut rng, 1)[..RATE / 2].to_vec()].concat();
    let clean: Vec<_> = (0..6).flat_map(burst).collect();
    let noisy: Vec<_> = noise(&mut rng, clean.len(), 0.08).iter().zip(&clean).map(|(a, b)| a + b).collect();
    let error = |samples: &[f32]| power(samples.iter().zip(&clean).map(|(a, b)| a - b));
    assert!(error(&denoise(&noisy, 5000)) < error(&noisy) / 3.2);
    let after_a_hush = denoise(&[noise(&mut rng, RATE, 2e-4), noisy.clone(), noisy.clone()].concat(), 5000);
    assert!(error(&after_a_hush[RATE + noisy.len()..]) < error(&noisy) / 3.2);
}

#[test]
fn only_the_second_airing_is_a_repeat_whatever_its_level() {
    let mut rng = Rng::with_seed(1);
    let jingle = tune(&mut rng, 12);
    let again: Vec<_> =
        noise(&mut rng, jingle.len(), 0.002).iter().zip(&jingle).map(|(a, b)| a + 0.3 * b).collect();
    let (_, mut survey) =
        sort(&[&jingle[..], &tune(&mut rng, 10), &[0.0; 123], &again, &tune(&mut rng, 10)].concat(), 5000);
    let is_near = |span: Span, start: f64| {
        (span.start.seconds() - start).abs() < 1.0 && (span.length().seconds() - 12.0).abs() < 1.5
    };
    let own = survey.repeats.own().to_vec();
    assert!(matches!(own[..], [repeat] if is_near(repeat, 22.0)), "{own:?}");
    assert_eq!(
        Segment::all(&survey.classes, &own)
            .iter()
            .filter(|it| it.is_repeat)
            .map(|it| it.span.length())
            .sum::<earmark_audio::Length>(),
        own[0].length()
    );

    let (_, other) = sort(&[tune(&mut rng, 5), again].concat(), 5000);
    let shared = survey.repeats.shared_with(other.repeats.fingerprint());
    assert!(shared.iter().any(|&[here, there]| is_near(here, 0.0) && is_near(there, 5.0)), "{shared:?}");
    let hum: Vec<_> = (0..40 * RATE).map(|at| (TAU * (at % 16) as f32 / 16.0).sin()).collect();
    assert_eq!(sort(&hum, 5000).1.repeats.own(), []);
}

#[test]
fn an_example_is_trimmed_or_refused_with_the_reason() {
    let mut rng = Rng::with_seed(0);
    let padded = [noise(&mut rng, 2 * RATE, 1e-3), tune(&mut rng, 1), vec![0.0; RATE]].concat();
    assert!((RATE..RATE * 13 / 10).contains(&trim(&padded).unwrap().len()));
    let cases = [
        (vec![0.0; RATE], "silent"),
        (Vec::new(), "silent"),
        (noise(&mut rng, RATE, 0.5), "steady"),
        (tune(&mut rng, 6), "too long"),
        (noise(&mut rng, 800, 0.5), "too short"),
    ];
    for (samples, reason) in cases {
        assert!(trim(&samples).unwrap_err().contains(reason), "{reason}");
    }
}

//! Whisper against `transformers`, whose results `tools/make_golden_whisper.py` stored for synthetic speech.

use std::sync::{Arc, LazyLock};

use earmark_audio::WhisperMel;
use earmark_models::{Decoded, LanguageChoice, ModelStore, Whisper};
use safetensors::SafeTensors;

/// The start token, the language, the task, and "no timestamps".
const PROMPT: usize = 4;

static MODEL: LazyLock<Whisper> = LazyLock::new(load);

fn load() -> Whisper {
    Whisper::load(&ModelStore::open("openai/whisper-base", None, Arc::new(drop)).unwrap()).unwrap()
}

fn golden<T: bytemuck::Pod>(name: &str) -> Vec<T> {
    let tensors = SafeTensors::deserialize(include_bytes!("fixtures/whisper.safetensors")).unwrap();
    bytemuck::pod_collect_to_vec(tensors.tensor(name).unwrap().data())
}

fn samples() -> Vec<f32> {
    golden::<i16>("samples").into_iter().map(|sample| f32::from(sample) / 32768.0).collect()
}

fn hear(passages: &[&[f32]]) -> Vec<Decoded> {
    MODEL.hear(
        passages
            .iter()
            .map(|samples| MODEL.encode(samples, LanguageChoice::Fixed("ja".into()), false))
            .collect(),
    )
}

fn text(hearing: &Decoded) -> String {
    let bytes =
        hearing.tokens.iter().flat_map(|token| &MODEL.vocabulary().tokens[token.slot.best().token as usize]);
    String::from_utf8(bytes.copied().collect()).unwrap()
}

/// A chord that changes twice a second, over a little noise.
fn music(seconds: usize) -> Vec<f32> {
    let mut rng = fastrand::Rng::with_seed(0);
    let sample = |at: usize| {
        let (time, root) = (at as f32 / 16000.0, 220.0 * 1.122f32.powi([0, 3, 4, 2][at / 8000 % 4]));
        let chord: f32 = [1.0, 1.26, 1.5, 2.0]
            .iter()
            .map(|ratio| (std::f32::consts::TAU * root * ratio * time).sin())
            .sum();
        0.05 * chord * (1.0 - (at % 8000) as f32 / 9000.0) + 0.002 * rng.f32()
    };
    (0..seconds * 16000).map(sample).collect()
}

#[test]
fn features_match_transformers() {
    for bands in [80, 128] {
        let (ours, theirs) =
            (WhisperMel::new(bands).features(&samples(), 1600), golden::<f32>(&format!("features{bands}")));
        let ours = ours.chunks(bands).step_by(25).flatten();
        assert_eq!(ours.clone().count(), theirs.len());
        assert!(ours.zip(theirs).all(|(ours, theirs)| (ours - theirs).abs() < 0.002), "{bands} bands");
    }
}

#[test]
fn logits_match_transformers_with_all_the_padding_or_a_little() {
    let (rivals, expected) = (golden::<u32>("rivals"), golden::<f32>("log_probs"));
    for model in [&*MODEL, &load().exact()] {
        let mut errors = Vec::new();
        for (step, logits) in model.logits(&samples(), &golden("tokens")).into_iter().enumerate() {
            let total = logits.iter().map(|&logit| f64::from(logit).exp()).sum::<f64>();
            let error = |at: usize| {
                (f64::from(logits[rivals[at] as usize]).exp() / total - f64::from(expected[at]).exp()).abs()
            };
            errors.push((6 * step..6 * step + 6).map(error).sum::<f64>());
        }
        let mean = errors.iter().sum::<f64>() / errors.len() as f64;
        assert!(errors.len() > 30 && mean < 0.07, "probabilities differ by {mean} a step");
    }
}

#[test]
fn token_times_match_transformers() {
    let ours = hear(&[&samples()]).remove(0).tokens;
    let theirs: Vec<_> =
        golden::<u32>("tokens").into_iter().zip(golden::<f32>("ends")).skip(PROMPT).collect();
    let agrees = |&&(token, end): &&(u32, f32)| {
        ours.iter().any(|ours| {
            ours.slot.best().token == token && (ours.samples.end as f32 / 16000.0 - end).abs() < 0.07
        })
    };
    let count = theirs.iter().filter(agrees).count();
    assert!(10 * count >= 8 * theirs.len(), "{count} of {} tokens agree", theirs.len());
    assert!(
        ours.windows(2)
            .all(|pair| !pair[0].samples.is_empty() && pair[0].samples.end <= pair[1].samples.start)
    );
}

#[test]
fn a_passage_is_heard_alike_in_any_company_and_on_any_pool() {
    let (audio, pool) = (samples(), rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap());
    let passages = [&audio[..48_000], &audio[..], &audio[..1], &audio[..500], &audio[110_000..]];
    let alone: Vec<_> = passages.iter().flat_map(|&passage| hear(&[passage])).collect();
    assert!(pool.install(|| hear(&passages)) == alone);
    assert_eq!(MODEL.guess(&audio).best().0.as_ref(), "ja");
}

#[test]
fn nothing_is_written_over_music_or_silence_and_speech_beyond_them_is_not_skipped() {
    let audio = samples();
    let (first, last) = (&audio[..48_000], &audio[118_000..]);
    let heard = hear(&[&music(15), &[0.0; 80_000], &[first, &music(16), last].concat()]);
    assert!(
        heard[0].tokens.is_empty() && heard[1].tokens.is_empty(),
        "{}{}",
        text(&heard[0]),
        text(&heard[1])
    );
    let both = text(&heard[2]);
    assert!(both.matches("ニュース").count() == 1 && both.matches("人口").count() == 1, "{both}");
    assert!(heard[2].tokens.iter().all(|token| !(64_000..290_000).contains(&token.samples.start)), "{both}");
}

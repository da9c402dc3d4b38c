//! Parakeet against `transformers`, whose results `tools/make_golden.py` stored for synthetic speech.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use earmark_audio::{LONGEST_WINDOW, ParakeetMel, Segmenter, Shape, Time};
use earmark_models::{Error, ErrorKind, LoadEvent, ModelStore, Parakeet};
use safetensors::SafeTensors;

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

fn golden<T: bytemuck::Pod>(name: &str) -> Vec<T> {
    let bytes = fs::read(fixture("golden.safetensors")).unwrap();
    bytemuck::pod_collect_to_vec(SafeTensors::deserialize(&bytes).unwrap().tensor(name).unwrap().data())
}

fn samples() -> Vec<f32> {
    golden::<i16>("samples").into_iter().map(|sample| f32::from(sample) / 32768.0).collect()
}

/// The model in `folder`, and what happened while it loaded.
fn load(folder: &Path, cache: &Path) -> (Result<Parakeet, Error>, Vec<LoadEvent>) {
    let events = Arc::new(Mutex::new(Vec::new()));
    let seen = events.clone();
    let store = ModelStore::open(
        folder.to_str().unwrap(),
        Some(cache),
        Arc::new(move |event| seen.lock().unwrap().push(event)),
    );
    let model = store.and_then(|store| Parakeet::load(&store));
    (model, events.lock().unwrap().clone())
}

fn tiny() -> Parakeet {
    load(&fixture("tiny-parakeet"), tempfile::tempdir().unwrap().path()).0.unwrap()
}

/// The mean and the largest difference.
fn differences(
    ours: impl ExactSizeIterator<Item = f32>,
    theirs: impl ExactSizeIterator<Item = f32>,
) -> (f32, f32) {
    assert_eq!(ours.len(), theirs.len());
    let all: Vec<f32> = ours.zip(theirs).map(|(a, b)| (a - b).abs()).collect();
    (all.iter().sum::<f32>() / all.len() as f32, all.iter().copied().fold(0.0, f32::max))
}

#[test]
fn features_match_transformers() {
    let (_, largest) =
        differences(ParakeetMel::new(80).features(&samples()).into_iter(), golden("features").into_iter());
    assert!(largest < 0.001, "{largest}");
}

#[test]
fn tiny_model_matches_transformers() {
    let (mean, largest) = differences(tiny().log_probs(&samples()).into_iter(), golden("tiny").into_iter());
    assert!(mean < 0.025 && largest < 0.15, "mean {mean}, largest {largest}");
}

#[test]
fn real_model_matches_transformers() {
    let model = Parakeet::load(&ModelStore::open(Parakeet::DEFAULT, None, Arc::new(drop)).unwrap()).unwrap();
    let (ours, theirs) = (model.log_probs(&samples()), golden::<f32>("real"));
    let (mean, _) = differences(ours.iter().copied(), theirs.iter().copied());
    let (_, largest) = differences(ours.iter().map(|x| x.exp()), theirs.iter().map(|x| x.exp()));
    // The 7-bit weights of processors without VNNI give 0.26.
    assert!(
        mean < 0.3 && largest < 0.2,
        "mean log difference {mean}, largest difference in probability {largest}"
    );
}

#[test]
fn tiny_model_gives_the_same_bits_on_any_pool_at_any_length() {
    let model = tiny();
    let audio: Vec<f32> = samples().into_iter().cycle().take(LONGEST_WINDOW.samples() as usize).collect();
    let pools = [1, 3].map(|threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
    for length in [0, 159, 160, 1281, 82_000, audio.len()] {
        let [one, several] = pools.each_ref().map(|pool| pool.install(|| model.log_probs(&audio[..length])));
        assert!(one == several && one.iter().all(|value| value.is_finite()), "{length} samples");
        assert_eq!(one.len(), (length / 160).div_ceil(8) * model.vocabulary().tokens.len());
    }
}

#[test]
fn slow_speech_takes_fewer_slots_which_still_span_its_time() {
    let halved = samples().into_iter().flat_map(|sample| [sample; 2]);
    let (model, mut segmenter) = (tiny(), Segmenter::new(Time::ZERO));
    segmenter.push(&Vec::from_iter(halved.cycle().take(14 * 16_000)));
    segmenter.end();
    let window = segmenter.pop(Shape::FULL).unwrap();
    let slots = model.recognise(&window);

    assert!(slots.len() * 1280 < window.samples.len() * 9 / 10, "{} slots", slots.len());
    assert!(slots.array_windows().all(|[a, b]| a.span.end <= b.span.start));
    for (ours, offset) in
        [(slots[0].span.start, 0), (slots[slots.len() - 1].span.end, window.samples.len() - 1)]
    {
        assert!((ours.seconds() - window.true_time(offset).seconds()).abs() < 0.15, "{ours:?}");
    }
}

#[test]
fn a_damaged_cache_is_made_again() {
    let (folder, cache) = (fixture("tiny-parakeet"), tempfile::tempdir().unwrap());
    let (model, events) = load(&folder, cache.path());
    assert_eq!(events, [LoadEvent::Converting]);
    assert_eq!(load(&folder, cache.path()).1, []);

    let mut files = fs::read_dir(&cache).unwrap().map(|entry| entry.unwrap().path());
    let cached = files.find(|path| path.extension().unwrap() == "safetensors").unwrap();
    let (whole, expected) = (fs::read(&cached).unwrap(), model.unwrap().log_probs(&samples()));
    let mut flipped = whole.clone();
    flipped[whole.len() - 100] ^= 1;
    for damaged in [&flipped[..], &whole[..whole.len() / 2], &[]] {
        fs::write(&cached, damaged).unwrap();
        let (model, events) = load(&folder, cache.path());
        assert_eq!(events, [LoadEvent::Repairing(cached.clone()), LoadEvent::Converting]);
        assert!(model.unwrap().log_probs(&samples()) == expected);
    }
}

#[test]
fn an_unusable_model_folder_is_explained() {
    let cases: [(&str, Option<&str>, ErrorKind, &str); 4] = [
        ("model.safetensors", Some("half a downl"), ErrorKind::Damaged, "replace it with a whole copy"),
        (
            "config.json",
            Some("{\"model_type\": \"whisper\"}"),
            ErrorKind::Unsupported,
            "its type is \"whisper\"",
        ),
        ("config.json", Some("{\"mod"), ErrorKind::Damaged, "config.json is damaged"),
        ("tokenizer.json", None, ErrorKind::Unavailable, "has no tokenizer.json"),
    ];
    for (file, content, kind, message) in cases {
        let folder = tempfile::tempdir().unwrap();
        for name in
            ["config.json", "tokenizer.json", "model.safetensors"].into_iter().filter(|&name| name != file)
        {
            fs::copy(fixture("tiny-parakeet").join(name), folder.path().join(name)).unwrap();
        }
        content.into_iter().for_each(|content| fs::write(folder.path().join(file), content).unwrap());
        let error = load(folder.path(), &folder.path().join("cache")).0.err().unwrap();
        assert!(error.kind() == kind && error.to_string().contains(message), "{file}: {error}");
    }
}

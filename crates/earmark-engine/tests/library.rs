//! The library as a program uses it, on the synthetic bulletin.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use earmark_engine::{Coverage, Engine, EngineOptions, Error, Event, Input, Spotter, Terms, Time};

fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

fn found<T>(events: impl Iterator<Item = Result<Event<T>, Error>>) -> impl Iterator<Item = T> {
    events.filter_map(|event| match event.unwrap() {
        Event::Found(_, item) => Some(item),
        _ => None,
    })
}

#[test]
fn kept_blocks_tile_the_recording_and_give_the_hits_of_spot() {
    let engine = Engine::load(&EngineOptions::default()).unwrap();
    let (input, terms) =
        (Input::new([repository("demo/bulletin.opus")]), Terms::parse(["Ukraine", "rain"]).unwrap());
    let (blocks, hits) = std::thread::scope(|scope| {
        let blocks = scope.spawn(|| found(engine.listen(input.clone())).collect::<Vec<_>>());
        let hits: Vec<_> = found(engine.spot(input.clone(), &terms)).collect();
        (blocks.join().unwrap(), hits)
    });
    assert!(
        blocks[0].span.start == Time::ZERO
            && blocks.windows(2).all(|pair| pair[0].span.end == pair[1].span.start)
    );
    assert!(blocks.iter().all(|block| block.coverage == Coverage::Heard));
    assert_eq!(hits.len(), 2);
    assert_eq!(Spotter::spot_all(&terms, &blocks), hits);
}

#[test]
fn dropping_an_iterator_frees_its_threads_and_the_model() {
    let folder = tempfile::tempdir().unwrap();
    let long = folder.path().join("long.wav");
    let mut ffmpeg = Command::new("ffmpeg");
    ffmpeg.args(["-v", "error", "-f", "lavfi", "-i", "anoisesrc=d=400:r=16000"]).arg(&long);
    assert!(ffmpeg.status().unwrap().success());
    let mut options = EngineOptions::default();
    options
        .models
        .push(repository("crates/earmark-models/tests/fixtures/tiny-parakeet").display().to_string());
    (options.language, options.hears_music) = ("en".parse().ok(), true);
    (options.cache, options.threads) = (Some(folder.path().into()), 1.try_into().ok());

    // The second recording's reader is left waiting on a full queue.
    let first = found(Engine::load(&options).unwrap().listen(Input::new([&long; 3]))).next().unwrap();
    let model = Arc::downgrade(&first.vocabulary);
    drop(first);
    let is_freed = |_| {
        std::thread::sleep(Duration::from_millis(50));
        model.strong_count() == 0
    };
    assert!((0..1200).any(is_freed));
}

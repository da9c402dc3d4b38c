//! Sound classes, repeats, noise reduction and keywords taught by voice, on synthetic audio.

use std::fs;

use crate::{Desk, Run, repository};

/// A synthetic organ: a chord that moves twice a second, and never repeats.
const TUNE: &str = "aevalsrc=st(0,196*pow(2,floor(6+6*sin(floor(2*t)*floor(2*t)))/12));\
    0.1*exp(-2*mod(t,0.5))*(sin(2*PI*ld(0)*t)+sin(2.5*PI*ld(0)*t)+sin(3*PI*ld(0)*t)+sin(4*PI*ld(0)*t)/2+sin(6*PI*ld(0)*t)/3):s=16000:d=20";

fn number(run: &Run, field: &str) -> Vec<f64> {
    run.records().iter().map(|line| line[field].as_f64().unwrap()).collect()
}

fn repeats(run: &Run) -> Vec<bool> {
    run.records().iter().map(|line| line["repeat"].as_bool().unwrap()).collect()
}

#[test]
fn music_is_skipped_unless_there_is_speech_over_it_and_repeats_are_flagged() {
    let desk = Desk::new();
    desk.ffmpeg(&format!("-f lavfi -i {} tune.wav", TUNE.replace(',', "\\,").replace(';', "\\;")));
    // The news at 0 s, the tune at 17 s, and the news again, softer, at 37 s.
    desk.ffmpeg("-t 17 -i news.opus -i tune.wav -t 17 -i news.opus -filter_complex [2]volume=0.4[soft];[0][1][soft]concat=3:0:1 show.mp3");
    desk.ffmpeg("-i news.opus -i tune.wav -filter_complex amix=duration=shortest:weights=2|1 bed.wav");

    let segments = desk.run("segment show.mp3 --format jsonl");
    let at = |time: f64| {
        let line = &segments.records()[number(&segments, "end").partition_point(|&end| end <= time)];
        format!("{} {}", line["class"].as_str().unwrap(), line["repeat"])
    };
    assert_eq!([9.0, 27.0, 46.0].map(at), ["speech false", "music false", "speech true"]);
    assert!(desk.run("explain Ukraine show.mp3 --at 27").out.contains("skipped as music"));
    assert!(desk.run("spot tune.wav -k rain").err.contains("s of music or noise was skipped"));
    assert!(!desk.run("spot tune.wav -k rain --hear-music --language en").err.contains("skipped"));
    assert_eq!(desk.run("spot bed.wav -k Ukraine").code, 0);

    let hits = desk.run("spot show.mp3 -k Ukraine --format jsonl");
    let starts = number(&hits, "start");
    assert!(repeats(&hits) == [false, true] && (starts[1] - starts[0] - 37.0).abs() < 0.2, "{hits:?}");
    assert_eq!(repeats(&desk.run("spot show.mp3 -k Ukraine --no-repeats --format jsonl")), [false]);

    // What aired first is the original, though it is indexed last.
    desk.run("index show.mp3 --time 2021-03-05T18:00 --no-stories");
    assert_eq!(repeats(&desk.run("search Ukraine --format jsonl")), [false, true]);
    desk.run("index news.opus --time 2021-03-04T18:00 --no-stories");
    assert_eq!(repeats(&desk.run("search Ukraine --format jsonl")), [false, true, true]);
    assert_eq!(desk.run("search Ukraine --no-repeats --format jsonl").records().len(), 1);
    // A file that has grown is no repeat of what it held.
    for seconds in [8, 12] {
        desk.ffmpeg(&format!("-y -t {seconds} -i {} growing.wav", repository("demo/stories.opus")));
        desk.run("index growing.wav --time 2021-03-06 --no-stories");
    }
    assert!(!desk.run("segment growing.wav").out.contains("aired before"));
    fs::remove_file(desk.path("show.mp3")).unwrap();
    assert!(desk.run("segment show.mp3").out.contains("music"));
}

#[test]
fn denoising_keeps_the_level_and_the_length_and_spares_other_files() {
    let desk = Desk::new();
    let samples = |name: &str| -> Vec<f32> {
        desk.ffmpeg(&format!("-y -i {name} -f f32le raw"));
        fs::read(desk.path("raw"))
            .unwrap()
            .as_chunks()
            .0
            .iter()
            .map(|&bytes| f32::from_le_bytes(bytes))
            .collect()
    };
    desk.ffmpeg("-i news.opus -ar 16000 clean.wav");
    desk.ffmpeg("-i clean.wav -f lavfi -i anoisesrc=r=16000:a=0.07:seed=1 -filter_complex amix=duration=first:normalize=0 noisy.wav");
    assert_eq!(desk.run("denoise noisy.wav out.flac").code, 0);
    let [clean, noisy, out] = ["clean.wav", "noisy.wav", "out.flac"].map(samples);
    let error = |samples: &[f32]| samples.iter().zip(&clean).map(|(a, b)| (a - b).powi(2)).sum::<f32>();
    assert!(
        out.len() == noisy.len() && error(&out) < error(&noisy) / 2.5,
        "{} {}",
        error(&out),
        error(&noisy)
    );

    desk.run("denoise noisy.wav ./noisy.wav --force").assert_fails_with("the recording itself");
    Run::of(
        desk.command("denoise - noisy.wav --force").stdin(fs::File::open(desk.path("noisy.wav")).unwrap()),
    )
    .assert_fails_with("the recording itself");
    desk.run("denoise noisy.wav clean.wav").assert_fails_with("--force");
    desk.run("denoise terms.txt new.wav").assert_fails_with("terms.txt");
    assert!(!desk.path("new.wav").exists() && samples("noisy.wav") == noisy && samples("clean.wav") == clean);
}

#[test]
fn a_keyword_that_was_pointed_to_is_found_by_both_methods() {
    let desk = Desk::new();
    fs::copy(repository("demo/stories.opus"), desk.path("stories.opus")).unwrap();
    desk.ffmpeg("-f lavfi -i anullsrc -t 1 silent.wav");
    desk.run("index stories.opus --no-stories");
    let typed = desk.run("search vaccine --format jsonl");
    let (starts, ends) = (number(&typed, "start"), number(&typed, "end"));
    let span = |at: usize| format!("stories.opus@{:.2}-{:.2}", starts[at] - 0.05, ends[at] + 0.05);
    let finds_all = |flags: &str| {
        let run = desk.run(&format!("{flags} --format jsonl"));
        let found = number(&run, "start");
        assert!(
            found.len() == 3 && found.iter().zip(&starts).all(|(a, b)| (a - b).abs() < 0.3),
            "{flags}: {run:?}"
        );
    };

    desk.run("search @jab").assert_fails_with("earmark enrol");
    desk.run("enrol jab silent.wav").assert_fails_with("silent.wav: it is silent");
    let enrolled = desk.run(&format!("enrol jab {} silent.wav news.opus --method hmm", span(0)));
    assert!(enrolled.code == 0 && enrolled.err.contains("news.opus: it is too long"), "{enrolled:?}");
    desk.run("search @jab").assert_fails_with("--method hmm");
    assert!(desk.run(&format!("enrol JAB {} {}", span(0), span(1))).err.contains("enrolled already"));
    assert_eq!(number(&desk.run("enrol --list --format jsonl"), "examples"), [2.0]);
    for flags in [
        "search @jab",
        "spot stories.opus -k @Jab",
        "search @jab --method hmm",
        "spot stories.opus -k @jab --method hmm --verify none",
    ] {
        finds_all(flags);
    }
    assert_eq!(desk.run("search @jab AND nurses").code, 0);
    desk.run("search flu @jab").assert_fails_with("stands alone");

    fs::remove_file(desk.path("stories.opus")).unwrap();
    desk.run("search @jab --method hmm").assert_fails_with("the media has gone");
    finds_all("search @jab");
    assert_eq!((desk.run("enrol jab --remove").code, &*desk.run("enrol --list").out), (0, ""));
}

//! Japanese, Korean and changes of language, on synthetic speech, with small Whispers.

use crate::{Desk, repository};

const MODELS: &str = "--model nvidia/parakeet-ctc-0.6b --model openai/whisper-base";

/// It also holds the Japanese bulletin, as `ja.opus`.
fn desk() -> Desk {
    let desk = Desk::new();
    std::fs::copy(repository("demo/bulletin-ja.opus"), desk.path("ja.opus")).unwrap();
    desk
}

#[test]
fn japanese_is_detected_and_found_at_its_own_times() {
    let run = desk().run(&format!(
        "spot ja.opus -k 京都 -k ニホンギンコウ -k 千四百万人 -k weather --format jsonl {MODELS}"
    ));
    assert_eq!(run.column("heard"), ["日本銀行", "1400万人", "京都"], "{run:?}");
    assert_eq!(run.column("language"), ["ja"; 3]);
    for (hit, start) in run.records().iter().zip([3.1, 8.9, 11.8]) {
        assert!((hit["start"].as_f64().unwrap() - start).abs() < 0.4, "{hit}");
    }
    assert!(
        run.code == 0 && run.err.contains("Japanese was heard in ja.opus") && run.err.contains("\"weather\""),
        "{run:?}"
    );
}

#[test]
fn korean_is_heard_when_it_is_named() {
    let desk = desk();
    std::fs::copy(repository("crates/earmark/tests/fixtures/synthetic-ko.opus"), desk.path("ko.opus"))
        .unwrap();
    let run = desk
        .run("spot ko.opus -k 안녕 --limit 1 --language Korean --model openai/whisper-small --format jsonl");
    assert_eq!(run.column("language"), ["ko"], "{run:?}");
}

#[test]
fn a_programme_is_followed_from_language_to_language_and_searched_in_each() {
    let desk = desk();
    desk.ffmpeg("-f lavfi -i sine=330:d=4 -i ja.opus -ss 10.8 -t 11 -i news.opus -i ja.opus -filter_complex concat=n=4:v=0:a=1 mixed.wav");
    let indexed = desk.run(&format!("index mixed.wav ja.opus --format jsonl {MODELS}"));
    assert_eq!(indexed.column("languages"), ["ja en", "ja"], "{indexed:?}");

    let terms = "-k 日本銀行 -k Ukraine --format jsonl";
    let (found, spotted) =
        (desk.run(&format!("search {terms}")), desk.run(&format!("spot mixed.wav ja.opus {terms}")));
    assert_eq!(found.column("language"), ["ja", "en", "ja", "ja"], "{found:?}");
    assert_eq!(found.column("context"), spotted.column("context"));
    for note in ["English was heard in 1 of 2 recordings", "Japanese was heard in 2 of 2 recordings"] {
        assert!(found.err.contains(note), "{found:?}");
    }
    let subtitles = desk.run("transcript ja.opus --format srt").out;
    assert!(subtitles.contains("\nこれは合成音声によるニュースです。\n"), "{subtitles}");
}

#[test]
fn speech_heard_in_the_wrong_language_is_not_no_hits() {
    desk().run("spot ja.opus -k Tokyo --language en").assert_fails_with("sounds like Japanese");
    desk()
        .run("spot ja.opus -k Tokyo --language en --detector absent")
        .assert_fails_with("may not be English");
}

#[test]
fn a_model_that_lacks_the_language_is_refused() {
    let desk = desk();
    desk.run("spot ja.opus -k 京都 --language ja --model nvidia/parakeet-ctc-0.6b")
        .assert_fails_with("does not know Japanese");
    desk.run("spot ja.opus -k 京都 --detector nvidia/parakeet-ctc-0.6b")
        .assert_fails_with("name the language with --language");
}

#[test]
fn whisper_hears_a_spoken_example_of_one_english_word() {
    let run = Desk::new().run("enrol country news.opus@13.9-14.4 --language en --model openai/whisper-base");
    assert!(run.code == 0 && run.out.to_lowercase().contains("ukrain"), "{run:?}");
}

//! Topics, stories and reports, on the synthetic `demo/stories.opus`.

use std::fs;

use crate::{Desk, Run, repository};

const TOPICS: [&str; 3] = ["Economy and business", "Sports", "Health"];

fn desk() -> Desk {
    let desk = Desk::new();
    let files = [
        ("demo/stories.opus", "stories.opus"),
        ("demo/eight-topics.csv", "eight.csv"),
        ("crates/earmark-topics/tests/fixtures/desk.csv", "desk.csv"),
    ];
    for (from, to) in files {
        fs::copy(repository(from), desk.path(to)).unwrap();
    }
    desk
}

fn spans(run: &Run) -> Vec<[f64; 2]> {
    run.records().iter().map(|line| ["start", "end"].map(|field| line[field].as_f64().unwrap())).collect()
}

#[test]
fn stories_are_listed_searched_cut_and_reported() {
    let desk = desk();
    // Without the encoder the recording is kept all the same, and searches say what it lacks.
    desk.run("index stories.opus --encoder missing --station <R&4> --time 2021-03-04T18:00 --timezone UTC")
        .assert_fails_with("indexed without stories");
    let undivided = desk.run("search London --topic sports");
    assert!(undivided.code == 1 && undivided.err.contains("not divided into stories"), "{undivided:?}");
    assert!(desk.run("report London --topic sport").out.contains("Nothing was listened to"));
    assert_eq!(desk.run("index stories.opus").code, 0);

    let stories = desk.run("stories --format jsonl");
    assert_eq!(stories.column("topic"), TOPICS);
    let sentences = fs::read_to_string(repository("demo/stories.tsv")).unwrap();
    for ([start, _], sentence) in spans(&stories).into_iter().zip(sentences.lines().step_by(5)) {
        let spoken: f64 = sentence.split('\t').next().unwrap().parse().unwrap();
        assert!((spoken - 0.7..spoken + 0.1).contains(&start), "{start} for {spoken}");
    }
    assert_eq!(desk.run("search London --stories --format jsonl").column("topic"), TOPICS[..2]);
    assert_eq!(desk.run("search London NOT inflation --stories --format jsonl").column("topic"), ["Sports"]);
    assert_eq!(desk.run("search London NOT inflation --within recording").code, 1);
    assert_eq!(desk.run("search London --topic business --format jsonl").records().len(), 1);
    desk.run("report London --topic sprots")
        .assert_fails_with("there are Economy and business, Health, Sports");
    assert!(desk.run("report -k vaccine -k flu-vaccine --topic health").out.contains("<b>3 mentions</b> in"));

    fs::write(desk.path("stories.jsonl"), &stories.out).unwrap();
    assert_eq!(spans(&desk.run("clip stories.jsonl --as wav --format jsonl")), spans(&stories));

    let run = desk.run(
        "report -k London -k Zanzibar --since 2021-03-01 --until 2021-03-05 --title <script> -o week.html",
    );
    let page = fs::read_to_string(desk.path("week.html")).unwrap();
    let parts = [
        "2 mentions</b> in <b>2 stories",
        "No mentions: Zanzibar",
        "&lt;R&amp;4&gt;",
        "1 min 26 s",
        "Monday 1 March 2021 to Wednesday 3 March 2021",
    ];
    assert!(run.code == 0 && parts.iter().all(|part| page.contains(part)), "{run:?} {page}");
    assert!(
        page.matches("not listened to").count() == 2
            && !page.contains("<script")
            && !page.contains(desk.0.path().to_str().unwrap())
    );
    assert!(desk.run("report -k London --since 2022-01-01").out.contains("Nothing was listened to"));
    // The story of the clinics now begins before midnight.
    assert_eq!(desk.run("edit stories.opus --time 2021-03-04T23:59").code, 0);
    let page = desk.run("report clinic --since 2021-03-05").out;
    assert!(page.contains("Friday 5 March 2021</h2>") && page.contains("4 March, 23:59 UTC"), "{page}");

    for method in ["meaning", "keywords"] {
        let windows =
            desk.run(&format!("topics show stories.opus --method {method} --plot plot.svg --format jsonl"));
        let best: Vec<_> =
            windows.records().iter().map(|line| line["topics"][0]["topic"].clone()).step_by(3).collect();
        assert_eq!(best, TOPICS, "{windows:?}");
        assert!(fs::read_to_string(desk.path("plot.svg")).unwrap().contains("Sports"));
    }

    // New topics need neither the media nor a recogniser.
    fs::remove_file(desk.path("stories.opus")).unwrap();
    assert_eq!(desk.run("topics train eight.csv -o eight.topics").code, 0);
    assert_eq!(desk.run("stories --redo --topic-model eight.topics --model no/such").code, 0);
    assert_eq!(desk.run("stories stories.opus --format jsonl").column("topic")[..2], ["economy", "sports"]);
}

#[test]
fn a_model_is_trained_scored_and_listed_and_refuses_another_language() {
    let desk = desk();
    desk.run("topics train desk.csv -o eight.csv").assert_fails_with("is not a topic model");
    assert_eq!(
        desk.run("topics train desk.csv -o desk.topics --method keywords --format jsonl")
            .column("topic")
            .len(),
        3
    );
    let figures = &desk.run("topics eval desk.csv --topic-model desk.topics --format jsonl").records()[0];
    assert!(figures["top3"].as_f64() > Some(0.9) && figures["predicted"][0] == "money", "{figures}");
    assert!(
        desk.run("topics keywords --topic-model desk.topics --topic health --limit 1")
            .out
            .contains("patient")
    );
    desk.run("topics eval desk.csv --topic-model desk.topics --method meaning")
        .assert_fails_with("--method keywords");

    fs::write(desk.path("ko.csv"), "topic,text\nmoney,금융 경제 은행 환율 증권 물가 성장 중앙 경영\nsport,경기장 감독 선발 결승 운동 공격\n").unwrap();
    desk.run("topics eval ko.csv --topic-model desk.topics").assert_fails_with("is for English, not Korean");
    assert_eq!(desk.run("topics train ko.csv -o ko.topics --method keywords").code, 0);
    let (_, before) = (desk.run("index news.opus --language en"), desk.run("stories").out);
    for command in ["topics show news.opus", "stories --redo"] {
        desk.run(&format!("{command} --topic-model ko.topics"))
            .assert_fails_with("is for Korean, not English");
    }
    assert!(!before.is_empty() && desk.run("stories").out == before);
}

#[test]
fn a_bulletin_that_airs_again_is_not_one_story() {
    let desk = Desk::new();
    std::fs::copy(crate::repository("demo/stories.opus"), desk.path("once.opus")).unwrap();
    desk.ffmpeg("-stream_loop 1 -i once.opus -t 111 rolling.mp3");
    let topics = desk.run("stories rolling.mp3 --format jsonl").column("topic");
    assert!(topics.len() >= 4 && topics[3] == topics[0] && topics[1] != topics[0], "{topics:?}");
}

//! `index`, `search`, `clip`, `eval` and the commands around them, with the real model.

use std::fs;

use serde_json::Value;

use crate::{Desk, Run};

fn indexed() -> Desk {
    let desk = Desk::new();
    fs::create_dir(desk.path("in")).unwrap();
    fs::rename(desk.path("news.opus"), desk.path("in/=Radio_20210304_2359.opus")).unwrap();
    let run = desk.run("index in --pattern {station}_%Y%m%d_%H%M --timezone Asia/Seoul --format jsonl");
    assert!(run.code == 0 && run.err.is_empty() && run.column("outcome") == ["added"], "{run:?}");
    desk
}

/// Runs earmark where it cannot listen, since it has no ffmpeg.
fn deaf(desk: &Desk, arguments: &str) -> Run {
    Run::of(desk.command(arguments).env("PATH", ""))
}

#[test]
fn what_is_indexed_is_searched_with_no_listening() {
    let desk = indexed();
    let essentials = |run: Run| -> Vec<Vec<Value>> {
        let fields = ["query", "start", "end", "score", "heard", "context"];
        run.records().iter().map(|hit| fields.iter().map(|field| hit[field].clone()).collect()).collect()
    };
    let heard = essentials(desk.run("spot in -f terms.txt --format jsonl --no-archive"));
    assert_eq!(heard.len(), 8);
    assert_eq!(essentials(deaf(&desk, "search -f terms.txt --format jsonl")), heard);
    assert_eq!(essentials(deaf(&desk, "spot in -f terms.txt --format jsonl")), heard);
    assert!(deaf(&desk, "index in").out.starts_with("unchanged"));
    deaf(&desk, "spot in -k rain --model other/parakeet-ctc-0.6b").assert_fails_with("ffmpeg");
    assert!(deaf(&desk, "explain rain in --at 39").out.contains("1 hit"));

    let hit = &deaf(&desk, "search Zelenskyy NEAR/5s Ukraine --format jsonl --timezone UTC").records()[0];
    assert!(
        hit["station"] == "=Radio"
            && hit["term"] == "Zelenskyy"
            && hit["time"].as_str().unwrap().starts_with("2021-03-04T14:59:11"),
        "{hit}"
    );
    assert!(deaf(&desk, "search Zelenskyy").out.starts_with("=Radio  2021-03-04 23:59:11 KST"));
    assert!(deaf(&desk, "search rain --format csv").out.contains(",'=Radio,"));
    let count = &deaf(&desk, "search rain OR Ukraine --count-by day --format jsonl").records()[0];
    assert!(
        count["day"] == "2021-03-04" && count["mentions"] == 2 && count["hours"].as_f64().unwrap() > 0.011,
        "{count}"
    );

    let codes = [
        ("search earthquake", 1, ""),
        ("search rain --station Radio", 1, "there are =Radio"),
        ("search rain --since 24h", 1, "nothing was listened to"),
        ("search rain AND", 2, "^"),
        ("search rain --archive nowhere", 2, "earmark index"),
    ];
    for (arguments, code, message) in codes {
        let run = deaf(&desk, arguments);
        assert!(run.code == code && run.err.contains(message) && run.out.is_empty(), "{arguments}: {run:?}");
    }

    assert_eq!(desk.run("alias add downpour=rain").code, 0);
    assert!(
        ["search downpour", "spot in -k downpour"]
            .iter()
            .all(|arguments| deaf(&desk, arguments).out.contains("[rain]"))
    );
    let id = hit["recording_id"].as_str().unwrap();
    let edited = &desk.run(&format!("edit {id} --station KBS --clear time --format jsonl")).records()[0];
    assert!(edited["station"] == "KBS" && edited.get("time").is_none());

    fs::remove_dir_all(desk.path("in")).unwrap();
    assert!(deaf(&desk, &format!("transcript {id}")).out.contains("heavy rain"));
    assert!(desk.run("remove in").code == 0 && desk.run("list").out.is_empty());
}

#[test]
fn clips_hold_their_hits_and_say_what_they_are() {
    let desk = indexed();
    fs::write(desk.path("hits.jsonl"), desk.run("search Zelenskyy OR Ukraine OR rain --format jsonl").out)
        .unwrap();
    let cut = || desk.run("clip hits.jsonl --lead 1s --tail 0.5 --format jsonl");
    let clips = cut();
    assert!(
        clips.code == 0 && clips.records().iter().map(|clip| &clip["passages"]).eq([2, 1].iter()),
        "{clips:?}"
    );
    assert_eq!(cut().out, clips.out, "the same clips are not cut twice");

    let notes: Value =
        serde_json::from_slice(&fs::read(desk.path(&clips.column("notes")[0])).unwrap()).unwrap();
    assert!(
        notes["station"] == "=Radio" && notes["time"].as_str().unwrap().starts_with("2021-03-04T23:59:10"),
        "{notes}"
    );
    assert_eq!(notes["sha256"], desk.run("list --format jsonl").records()[0]["sha256"]);
    assert!(notes["transcript"].as_str().unwrap().contains("elected president of ukraine"));
    let again = desk.run("spot clips -k Ukraine --format jsonl").records();
    let offset = again[0]["start"].as_f64().unwrap() + notes["start"].as_f64().unwrap()
        - notes["hits"][1]["start"].as_f64().unwrap();
    assert!(again.len() == 1 && offset.abs() < 0.2, "{again:?} {notes}");

    // With no archive, the transcript comes from listening; and a clip of the same name is not overwritten.
    let other = desk.run("clip hits.jsonl --lead 1s --tail 2s --no-archive --format jsonl");
    assert!(other.code == 0 && other.column("clip")[0].ends_with("_2.mp3"), "{other:?}");
    assert!(fs::read_to_string(desk.path(&other.column("notes")[0])).unwrap().contains("elected president"));

    desk.run("clip terms.txt").assert_fails_with("--format jsonl");
    fs::remove_dir_all(desk.path("in")).unwrap();
    cut().assert_fails_with("the media has gone");
}

#[test]
fn a_kwslist_of_a_search_is_scored() {
    let desk = indexed();
    let list = r#"<kwlist ecf_filename="" version="1" language="english" encoding="UTF-8" compareNormalize="lowercase">
        <kw kwid="KW-1"><kwtext>interest rates</kwtext></kw><kw kwid="KW-2"><kwtext>earthquake</kwtext></kw></kwlist>"#;
    fs::write(desk.path("list.xml"), list).unwrap();
    fs::write(desk.path("words.ctm"), desk.run("transcript in --format ctm").out).unwrap();
    for command in ["search", "spot in"] {
        let xml = desk.run(&format!("{command} -f list.xml --format kwslist")).out;
        assert!(xml.contains(r#"kwid="KW-2""#) && xml.matches(r#"decision="YES""#).count() == 1, "{xml}");
        fs::write(desk.path("hits.xml"), xml).unwrap();
        let run = desk.run("eval hits.xml --reference words.ctm -f list.xml --det det.svg --format jsonl");
        assert!(
            run.records()[0]["atwv"] == 1.0
                && run.records()[0]["terms"] == 2
                && desk.path("det.svg").exists(),
            "{run:?}"
        );
    }
}

#[test]
fn what_a_url_held_outlasts_its_changes() {
    let desk = Desk::new();
    desk.ffmpeg("-i news.opus -ss 11 -t 5 first.mp3");
    desk.ffmpeg("-i news.opus -ss 33 -t 7 second.mp3");
    let [first, second] = ["first.mp3", "second.mp3"].map(|name| fs::read(desk.path(name)).unwrap());
    let (server, served) = (tiny_http::Server::http("127.0.0.1:0").unwrap(), desk.path("served"));
    let url = format!("http://{}/latest.mp3", server.server_addr());
    std::thread::spawn(move || {
        for request in server.incoming_requests() {
            let _ = request.respond(tiny_http::Response::from_data(fs::read(&served).unwrap()));
        }
    });
    let serving = |bytes: &[u8], arguments: &str| {
        fs::write(desk.path("served"), bytes).unwrap();
        Run::of(desk.command(&arguments.replace("URL", &url)).env_remove("http_proxy"))
    };
    let half = &first[..first.len() / 2];
    serving(half, "index URL").assert_fails_with("truncated");
    assert!(serving(&first, "index URL").out.starts_with("redone"));
    serving(half, "index URL --redo").assert_fails_with("truncated");
    serving(&second, "index URL --redo").assert_fails_with("the one heard before is kept");

    fs::write(desk.path("hits"), desk.run("search Ukraine --format jsonl").out).unwrap();
    serving(&second, "clip hits").assert_fails_with("no longer holds");
    assert_eq!(serving(&first, "clip hits").code, 0);
}

use std::io::Write;

use reqwest::Method;
use serde_json::Value;

use super::{Answer, Served};
use crate::Desk;
use crate::running::until;

impl Served {
    fn upload(&self, labels: &str, body: impl Into<reqwest::blocking::Body>) -> Answer {
        Answer::to(self.request(Method::POST, &format!("uploads?{labels}")).body(body))
    }

    /// The latest upload, once it has been dealt with.
    fn outcome(&self) -> Value {
        let latest = || self.get("uploads").json()["uploads"][0].clone();
        until(&|| latest().to_string(), || {
            latest()["state"] != "waiting" && latest()["state"] != "listening"
        });
        latest()
    }
}

fn kept(desk: &Desk) -> usize {
    std::fs::read_dir(desk.path("archive/uploads")).map_or(0, Iterator::count)
}

#[test]
fn an_upload_outlasts_a_crash_and_is_kept_once() {
    let desk = Desk::new();
    let served = Served::start(&desk, "");
    let sent = served.upload(
        "name=뉴스.opus&station=KBS&time=2021-03-04 18:00&timezone=Asia/Seoul",
        desk.read("news.opus"),
    );
    assert_eq!(sent.status, 202);
    drop(served);

    let served = Served::start(&desk, "");
    let id = served.outcome()["recording_id"].clone();
    let hit = &served.get("search?q=Zelenskyy").json()["hits"][0];
    assert!(hit["recording_id"] == id && hit["station"] == "KBS", "{hit}");
    assert!(hit["time"].as_str().unwrap().starts_with("2021-03-04T18:00:11"), "{hit}");
    served.upload("name=again.opus", desk.read("news.opus"));
    assert!(served.outcome()["state"] == "known" && kept(&desk) == 1, "{}", served.outcome());
    assert_eq!(served.get(&format!("recordings/{}/audio", id.as_str().unwrap())).status, 200);
    let removed = desk.run(&format!("remove {}", id.as_str().unwrap()));
    assert!(removed.err.contains("뉴스.opus: this upload is kept") && kept(&desk) == 1, "{removed:?}");
}

#[test]
fn what_is_not_a_whole_recording_is_refused_and_leaves_nothing() {
    let desk = Desk::new();
    let served = Served::start(&desk, "--max-upload 1MB");
    desk.ffmpeg("-i news.opus -t 3 own.ts");
    let own = desk.path("own.ts").display().to_string();
    let playlists = [
        ("a.m3u8", format!("#EXTM3U\n#EXT-X-TARGETDURATION:3\n#EXTINF:3,\n{own}\n#EXT-X-ENDLIST\n")),
        ("a.mp3", format!("ffconcat version 1.0\nfile '{own}'\n")),
        ("notes.txt", "not media".to_owned()),
        ("empty.wav", String::new()),
    ];
    for (name, text) in playlists {
        served.upload(&format!("name={name}"), text).assert_refused(400, "not a recording");
    }
    let form =
        served.request(Method::POST, "uploads?name=a.mp3").header("content-type", "multipart/form-data");
    Answer::to(form).assert_refused(400, "not a form");
    served.upload("name=../a.mp3", "").assert_refused(400, "no folder");
    served.upload("name=a.mp3&time=soon", "").assert_refused(400, "soon");
    served.upload("name=a.wav", vec![0; 1_000_001]).assert_refused(413, "at most 1.0 MB");
    let unmeasured = reqwest::blocking::Body::new(std::io::Cursor::new(vec![0; 1_000_001]));
    served.upload("name=a.wav", unmeasured).assert_refused(413, "at most 1.0 MB");

    let address = served.url.trim_start_matches("http://").trim_end_matches('/');
    let mut broken = std::net::TcpStream::connect(address).unwrap();
    write!(
        broken,
        "POST /api/uploads?name=a.mp3 HTTP/1.1\r\nHost: {address}\r\nContent-Length: 9\r\n\r\nID3"
    )
    .unwrap();
    until(&|| "the upload to start".to_owned(), || kept(&desk) == 1);
    drop(broken);
    until(&|| "its folder to go".to_owned(), || kept(&desk) == 0);
}

#[test]
fn an_upload_that_lacked_a_model_is_heard_at_the_next_start() {
    let desk = Desk::new();
    std::fs::create_dir(desk.path("no-model")).unwrap();
    let served = Served::start(&desk, "--detector no-model");
    served.upload("name=news.opus", desk.read("news.opus"));
    assert_eq!(served.outcome()["state"], "postponed");
    assert!(served.get("search?q=weather").text().contains("not yet heard: 1 upload"));
    drop(served);
    assert_eq!(Served::start(&desk, "").outcome()["state"], "added");
}

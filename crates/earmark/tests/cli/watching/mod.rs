//! `earmark watch`, against servers on loopback that play the synthetic bulletin at true speed.

mod alerts;
mod keeping;
mod streams;

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::Desk;
use crate::running::{Running, listener, until};

/// Of the MP3 here, in bytes a second.
const RATE: usize = 8000;
const WATCHLIST: &str = "[[watchlist]]\nname = 'names'\nterms = ['president', 'weather']\n";

/// A desk with `a.wav`, 6 s that hold "president"; `b.wav`, as long with "weather"; and both as bare MP3.
fn with_clips() -> Desk {
    let desk = Desk::new();
    for (name, start) in [("a", 10.8), ("b", 34.5)] {
        desk.ffmpeg(&format!("-ss {start} -i news.opus -af apad -t 6 {name}.wav"));
        desk.ffmpeg(&format!("-i {name}.wav -b:a 64k -write_xing 0 -id3v2_version 0 {name}.mp3"));
    }
    desk
}

impl Desk {
    /// The cause and duration of each outage of `station`.
    fn outages(&self, station: &str) -> Vec<(String, f64)> {
        let records = self.run(&format!("outages --station {station} --format jsonl")).records();
        records
            .iter()
            .map(|it| (it["cause"].as_str().unwrap().to_owned(), it["duration"].as_f64().unwrap()))
            .collect()
    }
}

fn station(name: &str, url: &str, more: &str) -> String {
    format!("[[station]]\nname = '{name}'\nurl = '{url}'\nlanguage = 'en'\n{more}\n")
}

impl Running {
    fn desk(desk: &Desk, plan: &str) -> Self {
        desk.write("desk.toml", plan);
        Self::start(&mut desk.command("watch desk.toml --format jsonl"))
    }

    fn lines(&self) -> Vec<Value> {
        self.out.lock().unwrap().iter().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// The term of each hit on `station`, and the kind of each other alert but stories.
    fn told(&self, station: &str) -> String {
        let lines = self.lines();
        let its = lines
            .iter()
            .filter(|it| it["station"].as_str().unwrap_or_default() == station && it["kind"] != "story");
        let words = its.map(|it| it[if it["kind"] == "hit" { "term" } else { "kind" }].as_str().unwrap());
        words.collect::<Vec<_>>().join(" ")
    }

    #[track_caller]
    fn wait_for(&self, station: &str, wanted: &str) {
        let seen = || format!("{station}: {wanted:?} in {:?}\n{}", self.told(station), self.log());
        until(&seen, || {
            wanted
                .split(' ')
                .all(|word| self.told(station).matches(word).count() >= wanted.matches(word).count())
        });
    }
}

struct Request {
    path: String,
    /// How many there have been for this path before.
    count: usize,
    head: String,
    body: Vec<u8>,
    stream: TcpStream,
}

impl Request {
    fn answer(&mut self, status: u16, body: &[u8]) {
        let head =
            format!("HTTP/1.1 {status} X\r\nConnection: close\r\nContent-Length: {}\r\n\r\n", body.len());
        let _ = self.stream.write_all(&[head.as_bytes(), body].concat());
    }

    /// Sends `audio` at true speed, but for a `burst` of so many seconds.
    fn air(&mut self, audio: &[u8], burst: usize) {
        let _ = self.stream.write_all(b"HTTP/1.0 200 OK\r\n\r\n");
        play(&mut self.stream, audio, burst);
    }
}

fn play(stream: &mut TcpStream, audio: &[u8], burst: usize) {
    let began = Instant::now();
    for (tenth, piece) in (1..).zip(audio.chunks(RATE / 10)) {
        let due = Duration::from_millis(100 * tenth).saturating_sub(Duration::from_secs(burst as u64));
        thread::sleep(due.saturating_sub(began.elapsed()));
        if stream.write_all(piece).is_err() {
            return;
        }
    }
}

/// Starts a server, and returns its address.
fn serve(handle: impl Fn(&mut Request) + Send + Sync + 'static) -> String {
    let ((listener, port), shared) = (listener(), Arc::new((handle, Mutex::new(HashMap::new()))));
    let take = move |stream: TcpStream| {
        let (shared, mut reader) = (shared.clone(), BufReader::new(stream.try_clone().unwrap()));
        thread::spawn(move || {
            let head = reader
                .by_ref()
                .lines()
                .map_while(Result::ok)
                .take_while(|line| !line.is_empty())
                .collect::<Vec<_>>()
                .join("\n");
            let length = head
                .lines()
                .find_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
            let (path, mut body) =
                (head.split(' ').nth(1).unwrap_or_default().to_owned(), vec![0; length.unwrap_or(0)]);
            reader.read_exact(&mut body).unwrap();
            let count =
                *shared.1.lock().unwrap().entry(path.clone()).and_modify(|count| *count += 1).or_insert(0);
            shared.0(&mut Request { path, count, head, body, stream });
        });
    };
    thread::spawn(move || listener.incoming().map_while(Result::ok).for_each(take));
    format!("http://127.0.0.1:{port}")
}

/// In seconds since 1970.
fn time_of(line: &Value) -> f64 {
    line["time"].as_str().unwrap().parse::<jiff::Timestamp>().unwrap().as_duration().as_secs_f64()
}

#[track_caller]
fn assert_near(value: f64, wanted: f64, slack: f64) {
    assert!((value - wanted).abs() <= slack, "{value} is not within {slack} of {wanted}");
}

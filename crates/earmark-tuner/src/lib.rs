//! Fetches a live broadcast, as runs of bytes that each have one format and one clock.
//!
//! HTTP and HLS are fetched here and not by ffmpeg, which does not verify the certificates of HLS
//! segments, skips lost ones silently, and would show a password in the list of processes.

mod address;
mod hls;
mod http;
mod icy;
mod links;
mod manifest;

use std::io::{self, Read};
use std::sync::Arc;
use std::time::Duration;

use crossbeam_channel::{Sender, bounded};
use earmark_audio::Source;
use earmark_audio::live::{Bytes, Intake};
use reqwest::Url;

pub use address::Address;
use http::Http;
pub use http::describe;
pub use icy::TitleObserver;
use links::Content;

/// A connection that sends nothing for this long has stalled.
const PATIENCE: Duration = Duration::from_secs(10);
/// Playlists that lead to playlists, and entries that are tried in each.
const DEEPEST: usize = 3;
const MOST_TRIED: usize = 4;

/// An unbroken run of a broadcast.
pub struct Run {
    /// Where to read it.
    pub intake: Intake,
    /// How long it may go without audio before it has stalled.
    pub patience: Duration,
    /// If it is known to follow the last run, how much was lost between them.
    pub follows: Option<Duration>,
}

impl Run {
    fn new(intake: Intake) -> Self {
        // Longer, so that whatever fetches can give its own reason first.
        Self { intake, patience: PATIENCE + Duration::from_secs(2), follows: None }
    }

    fn reading(open: impl FnOnce() -> io::Result<Box<dyn Read>> + Send + 'static) -> Self {
        let (sender, messages) = bounded(0);
        std::thread::spawn(move || {
            if let Err(error) = open().and_then(|reader| pump(reader, &sender)) {
                let _ = sender.send(Err(describe(&error)));
            }
        });
        Self::new(Intake::Bytes(Bytes::new(messages)))
    }
}

fn pump(mut reader: impl Read, sender: &Sender<Result<Vec<u8>, String>>) -> io::Result<()> {
    let mut buffer = vec![0; 16 << 10];
    loop {
        match reader.read(&mut buffer)? {
            count if count > 0 && sender.send(Ok(buffer[..count].to_vec())).is_ok() => {}
            _ => return Ok(()),
        }
    }
}

/// Connects to one broadcast, again and again. Its errors hold no password, and no URL but a host's name.
pub struct Tuner {
    address: Address,
    wants_video: bool,
    titles: TitleObserver,
    hls: Arc<hls::Memory>,
}

impl Tuner {
    /// A tuner that tells `titles` of each title that the stream announces.
    pub fn new(address: Address, wants_video: bool, titles: TitleObserver) -> Self {
        Self { address, wants_video, titles, hls: Arc::default() }
    }

    /// Whether the last run ended only because the next is ready.
    pub fn goes_on(&self) -> bool {
        self.hls.has_next_run()
    }

    /// The next run, or why there is none now.
    pub fn connect(&self) -> Result<Run, String> {
        if let Some(run) = self.hls.next_run() {
            return Ok(run);
        }
        match self.address.clone() {
            Address::Http(url) => self.follow(&Http::new(&url)?, url, 0),
            Address::Links(path) => {
                let text = links::read_text(std::fs::File::open(path).map_err(|error| describe(&error))?)?;
                Self::first_of(links::entries(&text, None), |url| self.follow(&Http::new(&url)?, url, 1))
            }
            Address::Other(source) => Ok(Run::new(Intake::Url(source))),
            Address::Device(kind, name) => Ok(Run::new(Intake::Device(kind, name))),
            Address::File(path) => Ok(Run::reading(|| Ok(Box::new(std::fs::File::open(path)?)))),
            Address::Stdin => Ok(Run::reading(|| Ok(Box::new(io::stdin())))),
        }
    }

    fn follow(&self, http: &Http, url: Url, depth: usize) -> Result<Run, String> {
        let response = match http.get(&url, &[("Icy-MetaData", "1")]) {
            // The first SHOUTcast answers "ICY 200 OK", which only ffmpeg takes for HTTP.
            Err(fault) if fault.contains("invalid HTTP version") && url.scheme() == "http" => {
                return Ok(Run::new(Intake::Url(Source::Url(url.into()))));
            }
            response => response?,
        };
        let url = response.url().clone();
        match links::sort(icy::Stripper::new(response, self.titles.clone()))? {
            Content::Media(stream) => Ok(Run::reading(|| Ok(stream))),
            Content::Hls(text) => self.hls.start(http, url, &text, self.wants_video),
            Content::Links(_) if depth == DEEPEST => {
                Err("its playlists lead only to more playlists".to_owned())
            }
            Content::Links(text) => Self::first_of(links::entries(&text, Some(&url)), |entry| {
                let own = entry.password().map(|_| Http::new(&entry)).transpose()?;
                self.follow(own.as_ref().unwrap_or(http), entry, depth + 1)
            }),
        }
    }

    fn first_of(entries: Vec<Url>, open: impl Fn(Url) -> Result<Run, String>) -> Result<Run, String> {
        let mut outcome =
            Err("its playlist names no http or https stream, and may name nothing else".to_owned());
        for entry in entries.into_iter().take(MOST_TRIED) {
            outcome = outcome.or_else(|_| open(entry));
        }
        outcome
    }
}

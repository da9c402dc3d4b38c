//! Follows an HLS playlist (RFC 8216). A discontinuity or a lost segment ends a run, and begins the next.

use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use cbc::cipher::block_padding::Pkcs7;
use cbc::cipher::{BlockModeDecrypt, KeyIvInit};
use crossbeam_channel::bounded;
use earmark_audio::live::{Bytes, Intake};
use parking_lot::{Mutex, MutexGuard};
use reqwest::Url;

use crate::http::Http;
use crate::links::read_text;
use crate::manifest::{Manifest, Part, Segment};
use crate::{PATIENCE, Run};

/// How far back from the newest segment it starts: at first, and after an outage.
const BACK_AT_FIRST: usize = 3;
const BACK_LATER: Duration = Duration::from_secs(45);
/// ffmpeg remembers every frame of fragmented MP4, so a run of that is ended after some hours.
const MOST_FRAGMENTS: u64 = 5000;
const TRIES: usize = 3;
const BETWEEN_TRIES: Duration = Duration::from_millis(500);

/// What outlasts a run.
#[derive(Default)]
pub(crate) struct Memory(Mutex<Remembered>);

#[derive(Default)]
struct Remembered {
    /// The number and path of the last segment that was handed over.
    last: Option<(u64, String)>,
    next_run: Option<(Follower, Fetched)>,
}

struct Follower {
    http: Http,
    url: Url,
    manifest: Manifest,
    /// The number of the next segment.
    next: u64,
    /// The last key, and its address.
    key: Option<(Url, Vec<u8>)>,
    /// What the last segment needed before it.
    header: Option<(Part, Vec<u8>)>,
}

struct Fetched {
    segment: Segment,
    bytes: Vec<u8>,
    begins_run: bool,
    /// What was lost just before it, if that is known.
    lost: Option<Duration>,
}

impl Memory {
    fn lock(&self) -> MutexGuard<'_, Remembered> {
        self.0.lock()
    }

    pub fn has_next_run(&self) -> bool {
        self.lock().next_run.is_some()
    }

    pub fn next_run(self: &Arc<Self>) -> Option<Run> {
        let (follower, first) = self.lock().next_run.take()?;
        Some(self.run(follower, first))
    }

    /// Begins with the playlist `text`, which came from `url`.
    pub fn start(
        self: &Arc<Self>,
        http: &Http,
        mut url: Url,
        text: &str,
        wants_video: bool,
    ) -> Result<Run, String> {
        let manifest = match Manifest::rendition(text, &url, wants_video)? {
            Some(rendition) => {
                url = rendition;
                load(http, &url)?
            }
            None => Manifest::parse(text, &url)?,
        };
        let (last, segments) = (self.lock().last.clone(), &manifest.segments);
        let resumed = last.as_ref().and_then(|(number, path)| {
            let is_same = |it: &Segment| it.number == *number && it.part.url.path() == path;
            (segments.iter().any(is_same) || segments.first()?.number == number + 1).then_some(number + 1)
        });
        let back = match last {
            _ if manifest.has_ended => segments.len(),
            Some(_) => (BACK_LATER.div_duration_f32(manifest.target) as usize).max(1),
            None => BACK_AT_FIRST,
        };
        let next =
            resumed.or(segments.get(segments.len().saturating_sub(back)).map(|it| it.number)).unwrap_or(0);
        let backlog: Duration = segments.iter().filter(|it| it.number >= next).map(|it| it.length).sum();
        let mut follower = Follower { http: http.clone(), url, manifest, next, key: None, header: None };
        let first = follower.fetch()?;
        // After a stall the sender may have stood still too, so arrival is the better guide, unless much has piled up.
        let lost = first.lost.filter(|_| resumed.is_some() && backlog > BACK_LATER);
        Ok(self.run(follower, Fetched { lost, ..first }))
    }

    fn run(self: &Arc<Self>, mut follower: Follower, mut fetched: Fetched) -> Run {
        let ((sender, messages), memory) = (bounded(0), self.clone());
        let (patience, follows) = (follower.patience() + PATIENCE, fetched.lost);
        if let Some((_, header)) = &follower.header {
            fetched.bytes.splice(..0, header.iter().copied());
        }
        thread::spawn(move || {
            while sender.send(Ok(fetched.bytes)).is_ok() {
                memory.lock().last =
                    Some((fetched.segment.number, fetched.segment.part.url.path().to_owned()));
                match follower.fetch() {
                    Ok(next) if !next.begins_run => fetched = next,
                    // An empty message shows whether this run is still wanted.
                    Ok(_) if sender.send(Ok(Vec::new())).is_err() => return,
                    Ok(next) => return memory.lock().next_run = Some((follower, next)),
                    Err(fault) => return drop(sender.send(Err(fault))),
                }
            }
        });
        Run { intake: Intake::Bytes(Bytes::new(messages)), patience, follows }
    }
}

fn load(http: &Http, url: &Url) -> Result<Manifest, String> {
    let response = http.get(url, &[])?;
    let url = response.url().clone();
    Manifest::parse(&read_text(response)?, &url)
}

impl Follower {
    fn patience(&self) -> Duration {
        PATIENCE.max(3 * self.manifest.target)
    }

    /// Waits for the next segment that can be had.
    fn fetch(&mut self) -> Result<Fetched, String> {
        let (began, mut lost, mut begins_run, mut fault) =
            (Instant::now(), Some(Duration::ZERO), false, None);
        while began.elapsed() < self.patience() {
            let Some(segment) = self.manifest.segments.iter().find(|it| it.number >= self.next).cloned()
            else {
                if self.manifest.has_ended {
                    return Err(fault.unwrap_or("its playlist has ended".to_owned()));
                }
                thread::sleep((self.manifest.target / 2).min(Duration::from_secs(3)));
                match load(&self.http, &self.url) {
                    Ok(manifest) => self.manifest = manifest,
                    Err(cause) => fault = Some(cause),
                }
                continue;
            };
            // Segments that left the playlist unseen have lengths that nobody knows.
            lost = lost.filter(|_| segment.number == self.next);
            begins_run |=
                segment.is_discontinuous || segment.header.as_ref() != self.header.as_ref().map(|it| &it.0);
            begins_run |=
                segment.header.is_some() && segment.number % MOST_FRAGMENTS == 0 && segment.number > 0;
            self.next = segment.number.saturating_add(1);
            let first = self.download(&segment);
            let again = |outcome: Result<_, _>, _| {
                outcome.or_else(|_| {
                    thread::sleep(BETWEEN_TRIES);
                    self.download(&segment)
                })
            };
            match (1..TRIES).fold(first, again) {
                Ok(bytes) => {
                    return Ok(Fetched {
                        segment,
                        bytes,
                        begins_run: begins_run || lost != Some(Duration::ZERO),
                        lost,
                    });
                }
                Err(cause) => (fault, lost) = (Some(cause), lost.map(|lost| lost + segment.length)),
            }
        }
        Err(fault.unwrap_or(format!("its playlist has had nothing new for {} s", self.patience().as_secs())))
    }

    fn download(&mut self, segment: &Segment) -> Result<Vec<u8>, String> {
        if segment.header.as_ref() != self.header.as_ref().map(|it| &it.0) {
            let fetch = |part: Part| self.http.bytes(&part.url, part.range).map(|bytes| (part, bytes));
            self.header = segment.header.clone().map(fetch).transpose()?;
        }
        let bytes = self.http.bytes(&segment.part.url, segment.part.range)?;
        let Some((url, start)) = &segment.key else { return Ok(bytes) };
        let key = match self.key.take().filter(|(known, _)| known == url) {
            Some(known) => known,
            None => (url.clone(), self.http.bytes(url, None)?),
        };
        let cipher =
            cbc::Decryptor::<aes::Aes128>::new_from_slices(&self.key.insert(key).1, &start.to_be_bytes());
        let plain = cipher.ok().and_then(|cipher| cipher.decrypt_padded_vec::<Pkcs7>(&bytes).ok());
        plain.ok_or("its key does not open its segments".to_owned())
    }
}

//! What ffmpeg's standard error says about a source: its tracks, its length and its faults.
//! Reading it here saves running ffprobe, which a pipe would not allow.

use std::io::{BufRead, BufReader, Read};
use std::num::NonZeroUsize;

use crossbeam_channel::Sender;

use super::MediaInfo;
use crate::{ErrorKind, Length, Source, Time};

/// Demuxers say these when data runs out before the container does.
const CUT_SHORT: [&str; 4] = ["ended prematurely", "ends prematurely", "partial file", "moov atom not found"];

#[derive(Default)]
pub(super) struct Log {
    info: MediaInfo,
    /// The index, among all streams, of the track being decoded.
    stream: Option<String>,
    /// Faults of these codecs, which are not being decoded, do not matter.
    other_codecs: Vec<String>,
    is_remote: bool,
    length_is_estimated: bool,
    decoding: bool,
    has_read_failed: bool,
    cut_short: Option<String>,
    damage: Option<(usize, String)>,
    first_error: Option<String>,
    last_error: Option<String>,
}

impl Log {
    /// Reads to the end, sending the source's description as soon as decoding starts.
    pub fn read(stderr: impl Read, track: NonZeroUsize, is_remote: bool, started: Sender<MediaInfo>) -> Self {
        let mut log = Self { is_remote, ..Self::default() };
        log.info.track = track.get();
        for line in BufReader::new(stderr).split(b'\n').map_while(Result::ok) {
            let was_decoding = log.decoding;
            log.take_line(String::from_utf8_lossy(&line).trim_end());
            if log.decoding && !was_decoding {
                let _ = started.send(log.info.clone());
            }
        }
        log
    }

    /// A line is `[component @ address] [level] message`, with any number of components.
    fn take_line(&mut self, line: &str) {
        let Some((components, level, message)) = ["info", "warning", "error", "fatal"]
            .into_iter()
            .filter_map(|level| {
                line.split_once(&format!("[{level}] ")).map(|(head, tail)| (head, level, tail))
            })
            .min_by_key(|(head, ..)| head.len())
        else {
            return;
        };
        if level == "info" {
            return self.take_description(message);
        }
        let concerns = |name: &str| components.contains(&format!("[{name} @"));
        if concerns("NULL") || self.other_codecs.iter().any(|codec| concerns(codec)) {
            return;
        }
        // A response of no stated length ends when the server says so, which ffmpeg calls premature
        // and an I/O error. A real fault of the network comes with a line of its own.
        let is_plain_end =
            message.ends_with(&format!("should be {}", u64::MAX)) || message.ends_with("Input/output error");
        if self.is_remote && is_plain_end && (self.decoding || message.contains("should be")) {
            return;
        }
        self.has_read_failed |= message.ends_with("Input/output error");
        self.length_is_estimated |= message.contains("bitrate") && message.contains("duration");
        if CUT_SHORT.iter().any(|sign| message.contains(sign)) {
            self.cut_short.get_or_insert_with(|| message.to_owned());
        }
        let is_error = level != "warning";
        if is_error {
            self.first_error.get_or_insert_with(|| message.to_owned());
            self.last_error = Some(message.to_owned());
        }
        // Errors before decoding starts are about tags and other streams. Uncompressed audio
        // calls its last packet corrupt whenever it is short.
        let lost_packet = message.split_once("corrupt input packet in stream ").is_some_and(|(_, stream)| {
            Some(stream) == self.stream.as_deref() && !self.info.tracks[self.info.track - 1].contains("pcm_")
        });
        if (is_error && self.decoding) || lost_packet || message.contains("CRC mismatch") {
            self.damage.get_or_insert_with(|| (0, message.to_owned())).0 += 1;
        }
    }

    fn take_description(&mut self, message: &str) {
        let indented = message.trim_start();
        if self.decoding {
        } else if message.starts_with("Stream mapping:") {
            self.decoding = true;
        } else if let Some(rest) = message.strip_prefix("Input #0, ") {
            self.info.container = rest.split(',').next().unwrap_or_default().to_owned();
        } else if let Some(rest) = message.strip_prefix("  Duration: ") {
            let end = rest.split(',').next().and_then(|text| text.parse::<Time>().ok());
            self.info.length = end.map(|end| end.since(Time::ZERO));
        } else if let Some((label, rest)) =
            indented.strip_prefix("Stream #0:").and_then(|s| s.split_once(": "))
        {
            self.take_stream(label, rest);
        }
    }

    /// `label` is like `1[0x101](eng)`, and `rest` like `Audio: aac (LC) (tag), 48000 Hz, mono, fltp`.
    fn take_stream(&mut self, label: &str, rest: &str) {
        let Some((kind, details)) = rest.split_once(": ") else { return };
        let codec = details.split([' ', ',']).next().unwrap_or_default();
        if kind != "Audio" {
            self.info.has_video |= kind == "Video" && !details.contains("attached pic");
            return self.other_codecs.push(codec.to_owned());
        }
        let language = label.split(['(', ')']).nth(1).filter(|&language| language != "und");
        let rate_and_channels = details.split(", ").skip(1).take(2);
        let parts: Vec<_> = language.into_iter().chain([codec]).chain(rate_and_channels).collect();
        self.info.tracks.push(parts.join(", "));
        if self.info.tracks.len() == self.info.track {
            self.stream = label.split(['[', '(']).next().map(str::to_owned);
        }
    }

    /// The length that the audio must reach, where the container vouches for one. With a picture
    /// or a second track, the stated length may be theirs.
    pub fn promised_length(&self) -> Option<Length> {
        self.info
            .length
            .filter(|_| !self.length_is_estimated && !self.info.has_video && self.info.tracks.len() == 1)
    }

    pub fn has_read_failed(&self) -> bool {
        self.has_read_failed
    }

    pub fn cut_short(&self) -> Option<&str> {
        self.cut_short.as_deref()
    }

    /// How many decoding errors there were, and the first.
    pub fn damage(&self) -> Option<&(usize, String)> {
        self.damage.as_ref()
    }

    pub fn last_error(&self) -> Option<&str> {
        self.last_error.as_deref()
    }

    /// Why no audio came at all, and what to do about it.
    pub fn refusal(&self, source: &Source) -> (ErrorKind, String) {
        let (asked, count) = (self.info.track, self.info.tracks.len());
        let reason = self.last_error().map_or("", |error| error.rsplit(": ").next().unwrap_or(error));
        match Some(&*self.info.container).filter(|container| !container.is_empty()) {
            Some(_) if count == 0 => (ErrorKind::NoAudio, "has no audio track".to_owned()),
            Some(_) if asked > count => {
                let fix = format!("pass --track with a number from 1 to {count}");
                (ErrorKind::NoAudio, format!("has no audio track {asked}; {fix}"))
            }
            Some("mov") if !source.is_regular_file() && self.cut_short.is_some() => {
                let problem =
                    "this MP4 has its index at the end and cannot be streamed; save it and pass the file";
                (ErrorKind::Unreadable, problem.to_owned())
            }
            _ if self.cut_short.is_some() => {
                let cause = self.cut_short().unwrap_or_default();
                (
                    ErrorKind::Truncated,
                    format!("truncated, and no part is readable ({cause}); get a whole copy"),
                )
            }
            Some(_) => match &self.first_error {
                Some(error) => (ErrorKind::Damaged, format!("none of its audio could be decoded ({error})")),
                None => (ErrorKind::NoAudio, "its audio track is empty".to_owned()),
            },
            None if matches!(source, Source::Url(_)) => {
                let cause = self.first_error.as_deref().filter(|first| !first.ends_with(reason));
                let cause = cause.map_or(reason.to_owned(), |first| format!("{first}; {reason}"));
                (
                    ErrorKind::Unreadable,
                    format!("cannot be fetched as audio or video ({cause}); check the address"),
                )
            }
            None if *source == Source::Stdin => (
                ErrorKind::Unreadable,
                format!("standard input is empty, or is not audio or video ({reason})"),
            ),
            None => (ErrorKind::Unreadable, format!("cannot be read as audio or video ({reason})")),
        }
    }
}

//! Streaming decoding through the ffmpeg program.
//!
//! ffmpeg hands over samples in Matroska rather than raw, because only then do they keep their
//! timestamps: a gap is known as a gap, and a change of format mid-stream shifts nothing.

pub(crate) mod command;
pub(crate) mod downmix;
pub(crate) mod ending;
mod log;
pub(crate) mod matroska;
pub(crate) mod timeline;

use std::io::{self, Read};
use std::num::NonZeroUsize;
use std::process::Child;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};

use crate::{Error, ErrorKind, Length, Source, Time};
pub use command::require_ffmpeg;
use command::{SIGNALLED, is_signal};
use log::Log;
use matroska::Element;
use timeline::Timeline;

/// A server that sends nothing for this long is given up on.
const STALL_LIMIT: Duration = Duration::from_secs(60);
/// Containers round their stated length, and count the codec's padding in it.
const LENGTH_SLACK: Length = Length::from_millis(1000);
const PIECES_AHEAD: usize = 8;

/// The next part of a recording. Pieces follow each other with no time between them.
#[derive(Debug, PartialEq)]
pub enum Piece {
    /// Mono samples at 16 kHz.
    Samples(Vec<f32>),
    /// Time for which the recording holds no audio, though it goes on afterwards.
    Gap(Length),
}

impl Piece {
    /// How long it lasts.
    pub fn length(&self) -> Length {
        match self {
            Self::Samples(samples) => Length::of(samples),
            Self::Gap(length) => *length,
        }
    }

    /// What follows its first `length`.
    pub fn after(self, length: Length) -> Self {
        match self {
            Self::Samples(mut samples) => {
                samples.drain(..samples.len().min(length.samples() as usize));
                Self::Samples(samples)
            }
            Self::Gap(whole) => Self::Gap(whole - length),
        }
    }
}

/// What a source says about itself.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct MediaInfo {
    /// A description of each audio track, such as `eng, aac (LC), 48000 Hz, stereo`.
    pub tracks: Vec<String>,
    /// The track being decoded, counted from 1.
    pub track: usize,
    /// The stated or estimated length. Streams have none.
    pub length: Option<Length>,
    /// ffmpeg's name for the container, such as `mpegts`.
    pub container: String,
    /// Whether there is video, other than a cover picture.
    pub has_video: bool,
}

impl MediaInfo {
    /// The decoded samples' level, against the track's own. ffmpeg spreads mono over two channels at equal power.
    pub fn level(&self) -> f32 {
        let mut traits =
            self.tracks.get(self.track.wrapping_sub(1)).into_iter().flat_map(|track| track.split(", "));
        if traits.any(|it| it == "mono" || it.starts_with("1 channel")) {
            std::f32::consts::FRAC_1_SQRT_2
        } else {
            1.0
        }
    }
}

/// Yields the [`Piece`]s of one audio track. Call [`Decoder::finish`] afterwards to learn whether
/// they were all of it. Dropping the decoder stops ffmpeg.
pub struct Decoder {
    source: Source,
    info: MediaInfo,
    ffmpeg: Reaped,
    pieces: Receiver<Result<Piece, String>>,
    log: JoinHandle<Log>,
    position: Time,
    interruption: Option<String>,
}

pub(crate) struct Reaped(pub Child);

impl Drop for Reaped {
    fn drop(&mut self) {
        // Both fail only if the process has already gone.
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

impl Decoder {
    /// Starts decoding audio track `track` of `source`, and waits until its tracks are known.
    pub fn open(source: &Source, track: NonZeroUsize) -> Result<Self, Error> {
        let fail = |kind, problem: &str| Error::new(kind, source, problem);
        if let Source::File(path) = source {
            match path.metadata() {
                Err(error) => return Err(fail(ErrorKind::Unreadable, &format!("cannot be opened: {error}"))),
                Ok(file) if file.is_file() && file.len() == 0 => {
                    return Err(fail(ErrorKind::NoAudio, "the file is empty (0 bytes)"));
                }
                Ok(_) => {}
            }
        }
        let mut ffmpeg = Reaped(command::spawn(source, track)?);
        let stdout = ffmpeg.0.stdout.take().expect("stdout is piped");
        let stderr = ffmpeg.0.stderr.take().expect("stderr is piped");

        let (info_sender, info) = crossbeam_channel::bounded(1);
        let is_remote = matches!(source, Source::Url(_));
        let log = thread::spawn(move || Log::read(stderr, track, is_remote, info_sender));
        let (piece_sender, pieces) = crossbeam_channel::bounded(PIECES_AHEAD);
        thread::spawn(move || {
            if let Err(error) = read_pieces(stdout, &piece_sender) {
                let _ = piece_sender.send(Err(error.to_string()));
            }
        });

        match receive(&info, source) {
            Ok(info) => {
                let (source, position) = (source.clone(), Time::ZERO);
                Ok(Self { source, info, ffmpeg, pieces, log, position, interruption: None })
            }
            Err(RecvTimeoutError::Timeout) => Err(fail(ErrorKind::Unreadable, &stalled())),
            Err(RecvTimeoutError::Disconnected) if ffmpeg.0.wait().is_ok_and(is_signal) => {
                Err(fail(ErrorKind::Interrupted, SIGNALLED))
            }
            Err(RecvTimeoutError::Disconnected) => {
                let (kind, problem) = log.join().expect("reading the log does not panic").refusal(source);
                Err(fail(kind, &source.redact(&problem)))
            }
        }
    }

    /// The tracks and length of the source.
    pub fn info(&self) -> &MediaInfo {
        &self.info
    }

    /// After the last piece: whether the source was whole. ffmpeg's exit code alone cannot tell.
    pub fn finish(mut self) -> Result<(), Error> {
        if self.interruption.is_some() {
            let _ = self.ffmpeg.0.kill();
        }
        drop(self.pieces);
        let succeeded = self.ffmpeg.0.wait().is_ok_and(|status| status.success());
        let log = self.log.join().expect("reading the log does not panic");
        let (source, end) = (&self.source, self.position);
        let fail = |kind, problem: String| Err(Error::new(kind, source, source.redact(&problem)));

        if end == Time::ZERO && self.interruption.is_none() {
            let (kind, problem) = match self.ffmpeg.0.wait().is_ok_and(is_signal) {
                true => (ErrorKind::Interrupted, SIGNALLED.to_owned()),
                false => log.refusal(source),
            };
            return fail(kind, problem);
        }
        let promised = log.promised_length().map(|length| Time::ZERO + length);
        let is_whole_run = succeeded && self.interruption.is_none() && !log.has_read_failed();
        let cause = if let Some(cause) = self.interruption {
            cause
        } else if !succeeded {
            format!("ffmpeg stopped: {}", log.last_error().unwrap_or("it gave no reason"))
        } else if let Some(promised) = promised.filter(|&promised| promised > end + LENGTH_SLACK) {
            format!("it should last until {promised}")
        } else if let Some(cause) = log.cut_short().or_else(|| ending::cut_short(source)) {
            cause.to_owned()
        } else if let Some((count, first)) = log.damage() {
            let kind = if is_whole_run { ErrorKind::Damaged } else { ErrorKind::Interrupted };
            let problem = format!("damaged: the parts that could be decoded were heard, up to {end}");
            return fail(kind, format!("{problem} ({count} decoding errors, the first: {first})"));
        } else {
            return Ok(());
        };
        let fix = "get a whole copy to hear the rest";
        let kind = if is_whole_run { ErrorKind::Truncated } else { ErrorKind::Interrupted };
        fail(kind, format!("truncated or damaged: the audio ends at {end} ({cause}); {fix}"))
    }
}

impl Iterator for Decoder {
    type Item = Piece;

    fn next(&mut self) -> Option<Piece> {
        self.interruption = match receive(&self.pieces, &self.source) {
            Ok(Ok(piece)) => {
                self.position += piece.length();
                return Some(piece);
            }
            Ok(Err(error)) => Some(format!("ffmpeg's output broke off: {error}")),
            Err(RecvTimeoutError::Timeout) => Some(stalled()),
            Err(RecvTimeoutError::Disconnected) => return None,
        };
        None
    }
}

/// A pipe may be as slow as it likes; anything else that goes quiet has hung.
fn receive<T>(channel: &Receiver<T>, source: &Source) -> Result<T, RecvTimeoutError> {
    if matches!(source, Source::Url(_)) || source.is_regular_file() {
        channel.recv_timeout(STALL_LIMIT)
    } else {
        Ok(channel.recv()?)
    }
}

fn stalled() -> String {
    format!("no audio arrived for {} s", STALL_LIMIT.as_secs())
}

fn read_pieces(output: impl Read, pieces: &Sender<Result<Piece, String>>) -> io::Result<()> {
    let send = |piece| pieces.send(Ok(piece)).map_err(|_| io::Error::from(io::ErrorKind::BrokenPipe));
    let mut timeline = Timeline::default();
    let read = matroska::read(output, |element| match element {
        Element::Packet { stamp, data, .. } => {
            timeline.push(stamp, &bytemuck::pod_collect_to_vec(data)).into_iter().try_for_each(send)
        }
        Element::Tracks(_) => Ok(()),
    });
    timeline.flush().map_or(Ok(()), send).and(read)
}

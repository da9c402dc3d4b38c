//! Cuts a stretch out of a recording, on the clock that decoding it gives.

use std::iter::repeat;
use std::path::Path;
use std::process::{Command, Output, Stdio};
use std::str::FromStr;

use tempfile::NamedTempFile;

use crate::decode::command::{file_argument, no_ffmpeg, with_input};
use crate::decode::downmix::Downmix;
use crate::decode::ending::is_chained_ogg;
use crate::{Error, ErrorKind, Length, MediaInfo, SAMPLE_RATE, Source, Span, Time};

/// Seeking in these trusts their timestamps, which broadcasts splice and reset, so they are read
/// from the start, without being decoded.
const UNSEEKABLE: [&str; 2] = ["mpegts", "mpeg"];
/// What is copied before the stretch, so that a key frame comes first.
const PRE_ROLL: Length = Length::from_millis(15_000);
/// Added to the copy's timestamps. ffmpeg would shift them all if one were negative.
const OFFSET: Length = Length::from_millis(10_000);

/// A frame leans on those before it, so this much is decoded and dropped after a seek.
const SETTLING: Length = Length::from_millis(500);

const WRITE_FAULTS: [&str; 4] = ["No space left", "Error writing", "Error closing", "_write_frame"];

/// What kind of file a clip is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ClipType {
    /// Audio in MP3.
    Mp3,
    /// Audio in AAC.
    M4a,
    /// Uncompressed audio.
    Wav,
    /// Lossless audio.
    Flac,
    /// H.264 and AAC, with a picture if the source has one.
    Mp4,
}

impl ClipType {
    /// Every type.
    pub const ALL: [Self; 5] = [Self::Mp3, Self::M4a, Self::Wav, Self::Flac, Self::Mp4];

    /// The ending of its files.
    pub fn ending(self) -> &'static str {
        ["mp3", "m4a", "wav", "flac", "mp4"][self as usize]
    }

    /// Its name in HTTP and e-mail.
    pub fn media_type(self) -> &'static str {
        ["audio/mpeg", "audio/mp4", "audio/wav", "audio/flac", "video/mp4"][self as usize]
    }

    pub(crate) fn arguments(self) -> &'static str {
        match self {
            Self::Mp3 => "-q:a 2 -f mp3",
            Self::M4a => "-c:a aac -b:a 160k -movflags +faststart -f ipod",
            Self::Wav => "-f wav",
            Self::Flac => "-f flac",
            Self::Mp4 => "-c:a aac -b:a 160k -movflags +faststart -f mp4",
        }
    }
}

/// Reads an ending.
impl FromStr for ClipType {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let found = Self::ALL.into_iter().find(|kind| kind.ending().eq_ignore_ascii_case(text));
        found.ok_or_else(|| {
            format!("{text:?} is not a type of clip; use one of {}", Self::ALL.map(Self::ending).join(", "))
        })
    }
}

/// Why an ffmpeg that `ran` did not write all of its file, if it did not. Some versions exit with 0 though the disk is full.
pub(crate) fn writing_fault(ran: &Output) -> Option<String> {
    let log = String::from_utf8_lossy(&ran.stderr);
    let last = (!ran.status.success()).then(|| log.lines().last().unwrap_or("it gave no reason"));
    let reason = log.lines().find(|line| WRITE_FAULTS.iter().any(|sign| line.contains(sign))).or(last)?;
    Some(format!("ffmpeg stopped: {reason}"))
}

/// An ffmpeg that is to write `span` of a source's audio.
struct Cutting<'a> {
    source: &'a Source,
    span: Span,
    /// What it reads, if that is not the source itself.
    copy: Option<NamedTempFile>,
}

impl<'a> Cutting<'a> {
    /// Also returns its command, which lacks only a format and an output.
    fn start(source: &'a Source, info: &MediaInfo, span: Span) -> Result<(Self, Command), Error> {
        let (mut cutting, mut audio) = (Self { source, span, copy: None }, format!("0:a:{}", info.track - 1));
        let seconds = |time: Time| time.seconds().to_string();
        let mut ffmpeg = if UNSEEKABLE.contains(&&*info.container) {
            let copy = NamedTempFile::new().map_err(|error| cutting.failure(&error.to_string()))?;
            let (start, mut copier) = (span.start - PRE_ROLL, with_input(source, "error", &[])?);
            copier.args(["-map", "0:V:0?", "-map", &audio, "-c", "copy"]);
            copier.args(["-ss", &seconds(start), "-to", &seconds(span.end + OFFSET)]);
            copier.args(["-output_ts_offset", &OFFSET.seconds().to_string(), "-mpegts_copyts", "1"]);
            cutting.run(copier.args(["-f", "mpegts"]).arg(file_argument(copy.path())))?;
            let input = Source::File(cutting.copy.insert(copy).path().into());
            let mut ffmpeg = with_input(&input, "error", &["-copyts", "-analyzeduration", "30M"])?;
            ffmpeg.args(["-ss", &seconds(Time::ZERO + span.start.since(start) + OFFSET)]);
            audio = "0:a:0".to_owned();
            ffmpeg
        } else if info.container == "ogg" && is_chained_ogg(source) {
            // All that comes before is decoded, and dropped.
            let mut ffmpeg = with_input(source, "error", &[])?;
            ffmpeg.args(["-ss", &seconds(span.start)]);
            ffmpeg
        } else {
            with_input(source, "error", &["-ss", &seconds(span.start)])?
        };
        // A gap in the source stays one, so that sound, picture and transcript keep together.
        ffmpeg.args(["-map", &audio, "-af", "aresample=async=1:first_pts=0"]);
        ffmpeg.args([
            "-t",
            &span.length().seconds().to_string(),
            "-map_metadata",
            "-1",
            "-map_chapters",
            "-1",
        ]);
        Ok((cutting, ffmpeg))
    }

    /// Returns the standard output of `ffmpeg`.
    fn run(&self, ffmpeg: &mut Command) -> Result<Vec<u8>, Error> {
        let ran = ffmpeg.stdin(Stdio::null()).output().map_err(no_ffmpeg)?;
        writing_fault(&ran).map_or(Ok(ran.stdout), |problem| Err(self.failure(&problem)))
    }

    fn failure(&self, problem: &str) -> Error {
        let Self { source, span, .. } = self;
        Error::new(ErrorKind::Unreadable, source, source.redact(&format!("cannot cut {span}: {problem}")))
    }
}

/// Writes `span` of `source`, which `info` describes, over the file `output`.
pub fn cut(
    source: &Source,
    info: &MediaInfo,
    span: Span,
    kind: ClipType,
    output: &Path,
) -> Result<(), Error> {
    let (cutting, mut ffmpeg) = Cutting::start(source, info, span)?;
    if kind == ClipType::Mp4 && info.has_video {
        // What every player and editor takes: even sides and 4:2:0.
        ffmpeg.args(["-map", "0:V:0", "-vf", "pad=ceil(iw/2)*2:ceil(ih/2)*2"]);
        ffmpeg.args(["-pix_fmt", "yuv420p", "-preset", "veryfast"]);
    }
    cutting.run(ffmpeg.args(kind.arguments().split(' ')).arg(file_argument(output))).map(drop)
}

/// The samples of `span` of `source`, which `info` describes, without decoding what comes before.
/// They have the track's own level, and where it has no audio they are silent.
pub fn excerpt(source: &Source, info: &MediaInfo, span: Span) -> Result<Vec<f32>, Error> {
    // ffmpeg is given whole milliseconds.
    let read = Span::new(Time::from_millis((span.start - SETTLING).millis()), span.end + SETTLING);
    let (cutting, mut ffmpeg) = Cutting::start(source, info, read)?;
    let bytes =
        cutting.run(ffmpeg.args(["-ac", "2", "-ar", &SAMPLE_RATE.to_string(), "-f", "f32le", "pipe:1"]))?;
    let (mono, gain) = (Downmix::default().mix(&bytemuck::pod_collect_to_vec(&bytes)), 1.0 / info.level());
    let wanted = mono.into_iter().skip(span.start.since(read.start).samples() as usize);
    Ok(wanted.map(|sample| sample * gain).chain(repeat(0.0)).take(span.length().samples() as usize).collect())
}

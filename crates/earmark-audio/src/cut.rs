//! Cuts a stretch out of a recording, on the clock that decoding it gives.

use std::path::Path;
use std::process::{Command, Output, Stdio};
use std::str::FromStr;

use crate::decode::command::{file_argument, no_ffmpeg, with_input};
use crate::{Error, ErrorKind, Length, MediaInfo, Source, Span, Time};

/// Seeking in these trusts their timestamps, which broadcasts splice and reset, so they are read
/// from the start, without being decoded.
const UNSEEKABLE: [&str; 2] = ["mpegts", "mpeg"];
/// What is copied before the stretch, so that a key frame comes first.
const PRE_ROLL: Length = Length::from_millis(15_000);
/// Added to the copy's timestamps. ffmpeg would shift them all if one were negative.
const OFFSET: Length = Length::from_millis(10_000);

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

/// Writes `span` of `source`, which `info` describes, over the file `output`.
pub fn cut(
    source: &Source,
    info: &MediaInfo,
    span: Span,
    kind: ClipType,
    output: &Path,
) -> Result<(), Error> {
    let fail = |problem: String| {
        Error::new(ErrorKind::Unreadable, source, source.redact(&format!("cannot cut {span}: {problem}")))
    };
    let run = |ffmpeg: &mut Command, output: &Path| {
        let ran = ffmpeg.arg(file_argument(output)).stdin(Stdio::null()).output().map_err(no_ffmpeg)?;
        writing_fault(&ran).map_or(Ok(()), |problem| Err(fail(problem)))
    };
    let seconds = |time: Time| time.seconds().to_string();
    let mut audio = format!("0:a:{}", info.track - 1);

    let copy;
    let mut ffmpeg = if UNSEEKABLE.contains(&&*info.container) {
        copy = tempfile::NamedTempFile::new().map_err(|error| fail(error.to_string()))?;
        let (start, mut copier) = (span.start - PRE_ROLL, with_input(source, "error", &[])?);
        copier.args([
            "-map",
            "0:V:0?",
            "-map",
            &audio,
            "-c",
            "copy",
            "-ss",
            &seconds(start),
            "-to",
            &seconds(span.end + OFFSET),
        ]);
        copier.args([
            "-output_ts_offset",
            &OFFSET.seconds().to_string(),
            "-mpegts_copyts",
            "1",
            "-f",
            "mpegts",
        ]);
        run(&mut copier, copy.path())?;
        audio = "0:a:0".to_owned();
        let mut ffmpeg =
            with_input(&Source::File(copy.path().into()), "error", &["-copyts", "-analyzeduration", "30M"])?;
        ffmpeg.args(["-ss", &seconds(Time::ZERO + span.start.since(start) + OFFSET)]);
        ffmpeg
    } else {
        with_input(source, "error", &["-ss", &seconds(span.start)])?
    };
    if kind == ClipType::Mp4 && info.has_video {
        // What every player and editor takes: even sides and 4:2:0.
        ffmpeg.args([
            "-map",
            "0:V:0",
            "-vf",
            "pad=ceil(iw/2)*2:ceil(ih/2)*2",
            "-pix_fmt",
            "yuv420p",
            "-preset",
            "veryfast",
        ]);
    }
    // A gap in the source stays one, so that sound, picture and transcript keep together.
    ffmpeg.args([
        "-map",
        &audio,
        "-af",
        "aresample=async=1:first_pts=0",
        "-t",
        &span.length().seconds().to_string(),
    ]);
    run(ffmpeg.args(["-map_metadata", "-1", "-map_chapters", "-1"]).args(kind.arguments().split(' ')), output)
}

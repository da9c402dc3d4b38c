//! The ffmpeg command line.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};

use crate::{Error, ErrorKind, SAMPLE_RATE, Source};

const SCHEMES: [&str; 6] = ["http", "https", "rtmp", "rtmps", "rtsp", "ftp"];
const NULL_DEVICE: &str = if cfg!(windows) { "NUL" } else { "/dev/null" };

/// `path`, such that no name is taken for an option or a protocol.
pub(crate) fn file_argument(path: &Path) -> OsString {
    ["file:".as_ref(), path.as_os_str()].into_iter().collect()
}

/// An ffmpeg that has the input `options`, and no input yet.
pub(crate) fn with_options(log_level: &str, options: &[&str]) -> Command {
    let mut ffmpeg = Command::new("ffmpeg");
    ffmpeg.args(["-nostdin", "-y", "-hide_banner", "-nostats", "-loglevel", log_level]);
    ffmpeg.env("AV_LOG_FORCE_NOCOLOR", "1").env_remove("FFREPORT");
    // By default, MPEG-TS gaps of over 10 s would be closed up.
    ffmpeg.args(["-dts_delta_threshold", "3600"]).args(options);
    ffmpeg
}

/// An ffmpeg that reads `source` with `options`, and has no output yet.
pub(crate) fn with_input(source: &Source, log_level: &str, options: &[&str]) -> Result<Command, Error> {
    let mut ffmpeg = with_options(log_level, options);
    // A playlist can name anything, so a file may not reach the network, nor a URL the disk.
    let mut input = OsString::new();
    let protocols = match source {
        Source::File(path) => {
            input.push(file_argument(path));
            "file,crypto".to_owned()
        }
        Source::Stdin => {
            input.push("pipe:0");
            "pipe".to_owned()
        }
        Source::Url(url) => {
            let scheme = url.split("://").next().unwrap_or_default();
            if !SCHEMES.contains(&scheme) {
                let problem = format!("{scheme}:// is not supported; use a path or {}", SCHEMES.join(", "));
                return Err(Error::new(ErrorKind::Unreadable, source, problem));
            }
            if matches!(scheme, "https" | "rtmps") {
                ffmpeg.args(["-tls_verify", "1"]);
            }
            input.push(url);
            format!("{},httpproxy,tcp,tls,udp,rtp,crypto", SCHEMES.join(","))
        }
    };
    ffmpeg.args(["-protocol_whitelist", &protocols, "-i"]).arg(input);
    Ok(ffmpeg)
}

/// Starts ffmpeg writing stereo `f32` in Matroska to its standard output.
pub(super) fn spawn(source: &Source, track: NonZeroUsize) -> Result<Child, Error> {
    // The recogniser has the cores.
    let mut ffmpeg = with_input(source, "repeat+level+info", &["-filter_threads", "1", "-threads", "1"])?;
    let audio = format!("0:a:{}", track.get() - 1);
    ffmpeg.args(["-map", &audio, "-map_metadata", "-1", "-map_chapters", "-1"]);
    ffmpeg.args(["-ac", "2", "-ar", &SAMPLE_RATE.to_string(), "-c:a", "pcm_f32le"]);
    ffmpeg.args(["-avoid_negative_ts", "make_non_negative", "-write_crc32", "0", "-flush_packets", "0"]);
    ffmpeg.args(["-f", "matroska", "pipe:1"]);
    // ffmpeg counts MPEG-TS time from the first stream in use, a player from the first of all.
    // This output is empty; it only keeps the picture in use.
    ffmpeg
        .args(["-map", "0:V:0?", "-map", &audio, "-c:v", "copy", "-c:a", "mp2", "-ac", "1", "-ar", "16000"]);
    ffmpeg.args(["-b:a", "32k", "-t", "0", "-f", "mpegts", NULL_DEVICE]);

    let stdin = if *source == Source::Stdin { Stdio::inherit() } else { Stdio::null() };
    ffmpeg.stdin(stdin).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().map_err(no_ffmpeg)
}

/// Checks that ffmpeg is installed, without the cost of starting it.
pub fn require_ffmpeg() -> Result<(), Error> {
    which::which("ffmpeg").map(drop).map_err(|_| no_ffmpeg("it is not on the PATH"))
}

pub(crate) fn no_ffmpeg(cause: impl std::fmt::Display) -> Error {
    let fix = "earmark decodes audio with it, so install it: `apt install ffmpeg`, `brew install ffmpeg` \
        or `winget install ffmpeg`";
    Error::new(ErrorKind::NoFfmpeg, "cannot run ffmpeg", format!("{cause}; {fix}"))
}

pub(crate) const SIGNALLED: &str = "ffmpeg was killed, or crashed, before it gave any audio";

/// ffmpeg exits with 255 on a signal that it catches.
pub(crate) fn is_signal(status: ExitStatus) -> bool {
    matches!(status.code(), None | Some(255))
}

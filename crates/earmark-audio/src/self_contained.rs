//! Tells a recording from a playlist, which would have ffmpeg open whatever files it names.

use std::path::Path;
use std::process::{Output, Stdio};

use crate::decode::command::{SIGNALLED, is_signal, no_ffmpeg, with_input};
use crate::{Error, ErrorKind, Source};

/// ffmpeg's names for the containers that broadcasts come in. None refers to another file: `mov` does only on request.
const CONTAINERS: &str = "aac,ac3,aiff,amr,ape,asf,au,avi,caf,dts,dv,eac3,flac,flv,gxf,loas,matroska,mov,mp3,mpc,mpc8,\
    mpeg,mpegts,mxf,nistsphere,nut,ogg,rm,truehd,tta,w64,wav,wtv,wv";

/// Refuses the file at `path` if it is in any other format. ffmpeg stops before it reads such a file's header.
pub fn require_self_contained(path: &Path) -> Result<(), Error> {
    let source = Source::File(path.to_owned());
    let mut ffmpeg = with_input(&source, "info", &["-format_whitelist", CONTAINERS])?;
    let Output { status, stderr: log, .. } = ffmpeg.stdin(Stdio::null()).output().map_err(no_ffmpeg)?;
    // The loader's code for a missing library.
    if status.code() == Some(127) {
        return Err(no_ffmpeg(String::from_utf8_lossy(&log).trim()));
    } else if is_signal(status) {
        return Err(Error::new(ErrorKind::Interrupted, source, SIGNALLED));
    }
    let problem = "it is not a recording that can be read; give a whole audio or video file, such as MP3, WAV, MP4 or \
        MPEG-TS, and not an empty one or a playlist";
    match String::from_utf8_lossy(&log).lines().any(|line| line.starts_with("Input #0")) {
        true => Ok(()),
        false => Err(Error::new(ErrorKind::NoAudio, source, problem)),
    }
}

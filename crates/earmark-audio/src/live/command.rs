//! The command line of a relay's ffmpeg.

use std::num::NonZeroUsize;
use std::process::{Child, Stdio};

use super::Intake;
use crate::decode::command::{no_ffmpeg, with_input, with_options};
use crate::{Error, SAMPLE_RATE, Source};

/// What a relay hands over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RelayOptions {
    /// The audio track, counted from 1.
    pub track: NonZeroUsize,
    /// The picture too, if there is one.
    pub keeps_video: bool,
    /// The audio as FLAC, for a codec that Matroska cannot hold. A device's always is.
    pub recodes: bool,
}

pub(super) fn spawn(
    intake: &Intake,
    RelayOptions { track, keeps_video, recodes }: RelayOptions,
) -> Result<Child, Error> {
    // A change of format stops ffmpeg, since one file could not hold both. A long jump of the
    // sender's clock says nothing of how much was lost, so it is closed up.
    let mut options =
        vec!["-filter_threads", "1", "-threads", "1", "-reinit_filter", "0", "-dts_delta_threshold", "10"];
    // A picture's size is not known before its first key frame.
    options.extend(["-analyzeduration", if keeps_video { "10M" } else { "1M" }]);
    let level = "repeat+error";
    let mut ffmpeg = match intake {
        Intake::Bytes(_) => with_input(&Source::Stdin, level, &options)?,
        Intake::Url(source) => with_input(source, level, &options)?,
        Intake::Device(kind, name) => {
            let mut ffmpeg = with_options(level, &options);
            ffmpeg.args(["-f", kind, "-i", name]);
            ffmpeg
        }
    };
    let audio = format!("0:a:{}", track.get() - 1);
    let codec = if recodes || matches!(intake, Intake::Device(..)) { "flac" } else { "copy" };
    ffmpeg.args(["-map", &audio, "-c:a:0", codec]);
    ffmpeg.args(["-map", &audio, "-c:a:1", "pcm_f32le", "-ac:a:1", "2", "-ar:a:1", &SAMPLE_RATE.to_string()]);
    if keeps_video {
        ffmpeg.args(["-map", "0:V:0?", "-c:v", "copy"]);
    }
    ffmpeg.args(["-map_metadata", "-1", "-map_chapters", "-1", "-max_interleave_delta", "1M"]);
    ffmpeg.args(["-avoid_negative_ts", "make_zero", "-write_crc32", "0", "-cluster_time_limit", "200"]);
    ffmpeg.args(["-f", "matroska", "pipe:1"]);
    // Ctrl-C must reach earmark alone, or it would look like a lost stream.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut ffmpeg, 0);
    ffmpeg.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().map_err(no_ffmpeg)
}

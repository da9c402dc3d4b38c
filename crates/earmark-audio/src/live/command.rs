//! The command lines of a relay's ffmpegs.

use std::io::{self, PipeReader};
use std::num::NonZeroUsize;
use std::process::{Command, Stdio};

use super::Intake;
use crate::decode::Reaped;
use crate::decode::command::{no_ffmpeg, with_input, with_options};
use crate::{Error, SAMPLE_RATE, Source};

const LOG_LEVEL: &str = "repeat+error";

/// What a relay hands over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RelayOptions {
    /// The audio track, counted from 1.
    pub track: NonZeroUsize,
    /// The picture too, if there is one.
    pub keeps_video: bool,
    /// How the audio gets into Matroska.
    pub route: Route,
    /// Whether a long jump of its timestamps is a gap, as in a file. In a stream it may be a splice, and is closed up.
    pub trusts_jumps: bool,
}

/// The ways for audio to get into Matroska, in the order in which to try them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Route {
    /// It is copied.
    #[default]
    Direct,
    /// It is copied through FLV and a second ffmpeg. Broadcast AAC has its settings in each frame, and
    /// ffmpeg cannot move them to the head of a Matroska pipe.
    ThroughFlv,
    /// It becomes FLAC. A device's always does.
    Recoded,
}

impl Route {
    /// The one to try if this fails.
    pub fn next(self) -> Option<Self> {
        [Self::ThroughFlv, Self::Recoded].get(self as usize).copied()
    }
}

/// An ffmpeg that reads `intake`, and has no output yet.
fn reader(intake: &Intake, options: RelayOptions) -> Result<Command, Error> {
    // A change of format stops ffmpeg, since one file could not hold both.
    let mut flags = vec!["-filter_threads", "1", "-threads", "1", "-reinit_filter", "0"];
    if !options.trusts_jumps {
        flags.extend(["-dts_delta_threshold", "10"]);
    }
    // A picture's size is not known before its first key frame.
    flags.extend(["-analyzeduration", if options.keeps_video { "6M" } else { "1M" }]);
    match intake {
        Intake::Bytes(_) => with_input(&Source::Stdin, LOG_LEVEL, &flags),
        Intake::Url(source) => with_input(source, LOG_LEVEL, &flags),
        Intake::Device(kind, name) => {
            let mut ffmpeg = with_options(LOG_LEVEL, &flags);
            ffmpeg.args(["-f", kind, "-i", name]);
            Ok(ffmpeg)
        }
    }
}

/// Starts the ffmpegs, each feeding the next, and returns them with their shared log.
pub(super) fn spawn(intake: &Intake, options: RelayOptions) -> Result<(Vec<Reaped>, PipeReader), Error> {
    let (mut audio, mut commands) = (format!("0:a:{}", options.track.get() - 1), Vec::new());
    let video = ["-map", "0:V:0?", "-c:v", "copy"].into_iter().filter(|_| options.keeps_video);
    let piped = ["-map_metadata", "-1", "-map_chapters", "-1", "-max_interleave_delta", "1M"];
    let mut ffmpeg = reader(intake, options)?;
    if options.route == Route::ThroughFlv {
        ffmpeg.args(["-map", &audio, "-c:a", "copy"]).args(video.clone()).args(piped);
        ffmpeg.args(["-flvflags", "no_duration_filesize", "-f", "flv", "pipe:1"]);
        // Only this one can see a change of format, and only by decoding.
        ffmpeg.args(["-map", &audio, "-f", "null", "-"]);
        commands.push(ffmpeg);
        ffmpeg = with_input(
            &Source::Stdin,
            LOG_LEVEL,
            &["-threads", "1", "-filter_threads", "1", "-analyzeduration", "1M", "-f", "flv"],
        )?;
        audio = "0:a:0".to_owned();
    }
    let recodes = options.route == Route::Recoded || matches!(intake, Intake::Device(..));
    ffmpeg.args(["-map", &audio, "-c:a:0", if recodes { "flac" } else { "copy" }]);
    ffmpeg.args(["-map", &audio, "-c:a:1", "pcm_f32le", "-ac:a:1", "2", "-ar:a:1", &SAMPLE_RATE.to_string()]);
    ffmpeg.args(video).args(piped);
    ffmpeg.args(["-avoid_negative_ts", "make_zero", "-write_crc32", "0", "-cluster_time_limit", "200"]);
    ffmpeg.args(["-f", "matroska", "pipe:1"]);
    commands.push(ffmpeg);
    chain(commands).map_err(no_ffmpeg)
}

fn chain(commands: Vec<Command>) -> io::Result<(Vec<Reaped>, PipeReader)> {
    let ((log, stderr), mut children) = (io::pipe()?, Vec::<Reaped>::new());
    for mut command in commands {
        // Ctrl-C must reach earmark alone, or it would look like a lost stream.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let stdin =
            children.last_mut().and_then(|last| last.0.stdout.take()).map_or(Stdio::piped(), Stdio::from);
        children
            .push(Reaped(command.stdin(stdin).stdout(Stdio::piped()).stderr(stderr.try_clone()?).spawn()?));
    }
    Ok((children, log))
}

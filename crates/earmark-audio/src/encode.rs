//! Writes samples as an audio file, through ffmpeg.

use std::io::Write;
use std::path::Path;
use std::process::Stdio;

use crate::cut::writing_fault;
use crate::decode::command::{file_argument, no_ffmpeg, with_input};
use crate::{ClipType, Error, ErrorKind, SAMPLE_RATE, Source};

/// Writes `pieces` of samples over the file `output`.
pub fn encode(
    mut pieces: impl Iterator<Item = Vec<f32>>,
    kind: ClipType,
    output: &Path,
) -> Result<(), Error> {
    let mut ffmpeg =
        with_input(&Source::Stdin, "error", &["-f", "f32le", "-ar", &SAMPLE_RATE.to_string(), "-ac", "1"])?;
    ffmpeg.args(kind.arguments().split(' ')).args(if kind == ClipType::Wav {
        &["-rf64", "auto"][..]
    } else {
        &[]
    });
    let mut child = ffmpeg
        .arg(file_argument(output))
        .stdin(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .map_err(no_ffmpeg)?;
    let mut input = child.stdin.take().expect("stdin is piped");
    let (written, ran) = std::thread::scope(|scope| {
        let waiting = scope.spawn(|| child.wait_with_output());
        let written = pieces.try_for_each(|samples| input.write_all(bytemuck::cast_slice(&samples)));
        drop(input);
        (written, waiting.join().expect("waiting does not panic"))
    });
    match writing_fault(&ran.map_err(no_ffmpeg)?).or(written.err().map(|error| error.to_string())) {
        Some(problem) => Err(Error::new(ErrorKind::Unreadable, "cannot write the audio", problem)),
        None => Ok(()),
    }
}

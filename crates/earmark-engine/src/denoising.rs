//! Writes a recording without its steady noise.

use std::num::NonZeroUsize;
use std::path::Path;

use earmark_audio::{ClipType, Decoder, Source};

use same_file::Handle;

use crate::cutter::draft_in;
use crate::stream::{Part, Stream, Treatment};
use crate::{Error, ErrorKind};

/// In samples. A gap is written as silence, this much at a time.
const SILENCE: u64 = 1 << 16;

/// Writes audio track `track` of `source` to `output`, in mono at 16 kHz, with its times kept. The file's ending
/// gives its type. A file that is there is replaced only if `overwrites`, and never if it is the source.
///
/// If the source was only partly heard, that is an error, and what was heard is written all the same.
pub fn denoise(source: &Source, track: NonZeroUsize, output: &Path, overwrites: bool) -> Result<(), Error> {
    let refuse = |problem: &dyn std::fmt::Display| {
        Error::new(ErrorKind::Setup, format!("cannot write {}: {problem}", output.display()))
    };
    let kind: ClipType = output
        .extension()
        .unwrap_or_default()
        .to_string_lossy()
        .parse()
        .map_err(|_| refuse(&"its name must end in .wav, .flac, .mp3 or .m4a"))?;
    let input = match source {
        Source::File(path) if path.is_file() => Handle::from_path(path).ok(),
        Source::Stdin => Handle::stdin().ok(),
        _ => None,
    };
    if output.is_file() && input.is_some() && input == Handle::from_path(output).ok() {
        return Err(refuse(&"that is the recording itself; name another file"));
    }
    if output.exists() && !overwrites {
        return Err(refuse(&"it is there already; name another file, or pass --force"));
    }
    let draft = draft_in(output.parent().unwrap_or(Path::new(".")), "")
        .map_err(|error| refuse(&format!("its folder is missing, or not writable ({})", error.kind())))?;
    let decoder = Decoder::open(source, track)?;
    let gain = decoder.info().level().recip();
    let mut stream = Stream::new(source, decoder, Treatment { denoises: true, ..Treatment::default() });
    let pieces = stream.by_ref().flat_map(|part| {
        let (samples, gap) = match part {
            Part::Samples(samples) => (Some(samples.iter().map(|sample| sample * gain).collect()), 0),
            Part::Unheard(span, _) => (None, span.length().samples()),
        };
        samples.into_iter().chain(
            (0..gap).step_by(SILENCE as usize).map(move |at| vec![0.0; SILENCE.min(gap - at) as usize]),
        )
    });
    earmark_audio::encode(pieces, kind, draft.path()).map_err(|error| refuse(&error))?;
    let outcome = stream.finish();
    if outcome.as_ref().err().is_none_or(|error| error.kind() == ErrorKind::PartlyHeard) {
        draft.persist(output).map_err(|error| refuse(&error.error))?;
    }
    outcome
}

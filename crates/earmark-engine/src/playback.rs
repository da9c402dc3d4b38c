//! Plays archived media on the clock that its hits have.
//!
//! Players guess at times in VBR MP3, and cannot open MPEG-TS or AC-3. So any recording is offered as a WAV
//! file, in which a byte's place is its time. That file is never written: its parts are decoded as they are read.

use std::num::NonZeroUsize;
use std::ops::Range;
use std::sync::Arc;

use earmark_archive::{Archive, Archived};
use earmark_audio::{Decoder, Length, MediaInfo, SAMPLE_RATE, Span, excerpt};
use quick_cache::sync::Cache;

use crate::Error;

/// Decoded at once. It takes 1.9 MB.
const PAGE: Length = Length::from_millis(60_000);
const KEPT_PAGES: usize = 32;
const KEPT_INFOS: usize = 1024;
/// In bytes.
const HEADER: u64 = 44;
const SAMPLE: u64 = 2;

/// Reads the audio of an archive's recordings, and keeps a little of what it last read. It fetches no URL.
pub struct Player {
    pub(crate) archive: Archive,
    /// By id.
    infos: Cache<String, MediaInfo>,
    pages: Cache<(String, Span), Arc<[u8]>>,
}

/// A stretch of a recording as a WAV file: mono, 16 bits, 16 kHz.
#[derive(Clone, Debug)]
pub struct Sound {
    recording: Archived,
    span: Span,
}

impl Sound {
    /// What `recording` has of `span`.
    pub fn new(recording: &Archived, span: Span) -> Result<Self, Error> {
        Ok(Self { span: recording.part(span)?, recording: recording.clone() })
    }

    /// In bytes.
    pub fn size(&self) -> u64 {
        HEADER + SAMPLE * self.span.length().samples()
    }

    fn header(&self) -> Vec<u8> {
        // Past 37 hours the sizes do not fit, and the largest stands for "to the end of the file".
        let size = |less: u64| u32::try_from(self.size() - less).unwrap_or(u32::MAX).to_le_bytes();
        let (rates, format) =
            ([SAMPLE_RATE, 2 * SAMPLE_RATE].map(u32::to_le_bytes), b"WAVEfmt \x10\0\0\0\x01\0\x01\0");
        [b"RIFF", &size(8)[..], format, rates.as_flattened(), b"\x02\0\x10\0data", &size(HEADER)].concat()
    }
}

impl Player {
    /// One for `archive`.
    pub fn new(archive: &Archive) -> Self {
        Self { archive: archive.clone(), infos: Cache::new(KEPT_INFOS), pages: Cache::new(KEPT_PAGES) }
    }

    /// The first of the `bytes` of `sound`, up to a minute of them. There is at least one, if it has any there.
    pub fn read(&self, sound: &Sound, bytes: Range<u64>) -> Result<Vec<u8>, Error> {
        let Sound { recording, span } = sound;
        let pages_before = bytes.start.saturating_sub(HEADER) / (SAMPLE * PAGE.samples());
        let before = Length::from_samples(pages_before * PAGE.samples());
        let page = Span::new(span.start + before, span.start + before + PAGE).within(*span);
        let decode = || -> Result<Arc<[u8]>, Error> {
            let samples = self.samples(recording, page)?;
            Ok(samples.iter().flat_map(|sample| ((sample * 32767.0) as i16).to_le_bytes()).collect())
        };
        // A tape's file may lag behind what has been heard of it.
        let audio = match recording.is_growing() {
            true => decode()?,
            false => {
                self.archive.media_file(recording)?;
                self.pages.get_or_insert_with(&(recording.id.clone(), page), decode)?
            }
        };
        let (header, first) = match pages_before {
            0 => (sound.header(), 0),
            _ => (Vec::new(), HEADER + SAMPLE * before.samples()),
        };
        let wanted = header.iter().chain(&*audio).skip((bytes.start - first) as usize);
        Ok(wanted.take((bytes.end - bytes.start) as usize).copied().collect())
    }

    pub(crate) fn samples(&self, recording: &Archived, span: Span) -> Result<Vec<f32>, Error> {
        let source = self.archive.media_file(recording)?;
        let track = NonZeroUsize::new(recording.track).unwrap_or(NonZeroUsize::MIN);
        let probe = || Decoder::open(&source, track).map(|decoder| decoder.info().clone());
        Ok(excerpt(&source, &self.infos.get_or_insert_with(&recording.id, probe)?, span)?)
    }
}

//! Writes a broadcast's packets as Matroska that plays at any moment, finished or not.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use webm_iterable::matroska_spec::{Master, MatroskaSpec as Tag, SimpleBlock};
use webm_iterable::{WebmWriter, WriteOptions};

use super::{AUDIO, Chunk, VIDEO, hash_of};
use crate::Time;
use crate::decode::matroska::{self, Element};

/// A duration's id and size. Until it is known, a void of the same size keeps its place.
const DURATION: [u8; 3] = [0x44, 0x89, 0x88];
const DURATION_SIZE: usize = DURATION.len() + size_of::<f64>();
const SYNCED_EVERY: Duration = Duration::from_secs(5);

/// A file that is being recorded.
pub struct Reel {
    writer: WebmWriter<File>,
    /// The byte at which the duration goes.
    duration_at: u64,
    /// The moment on the relay's clock at which the file starts.
    origin: Time,
    end: Time,
    synced: Instant,
    has_key_frame: bool,
}

impl Reel {
    /// Makes a new file that will start with `first`.
    pub fn create(path: &Path, first: &Chunk) -> io::Result<Self> {
        path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
        let mut writer = WebmWriter::new(File::create_new(path)?);
        let kind = vec![Tag::DocType("matroska".into()), Tag::DocTypeVersion(4), Tag::DocTypeReadVersion(2)];
        write(&mut writer, Tag::Ebml(Master::Full(kind)))?;
        writer
            .write_advanced(&Tag::Segment(Master::Start), WriteOptions::is_unknown_sized_element())
            .map_err(io::Error::other)?;
        let info = vec![
            Tag::TimestampScale(1_000_000),
            Tag::MuxingApp("earmark".into()),
            Tag::WritingApp("earmark".into()),
            Tag::Void(vec![0; DURATION_SIZE - 2]),
        ];
        write(&mut writer, Tag::Info(Master::Full(info)))?;
        let duration_at = writer.get_mut().stream_position()? - DURATION_SIZE as u64;
        write(&mut writer, Tag::Tracks(Master::Full(first.tracks.to_vec())))?;
        let origin = first.span.start;
        Ok(Self { writer, duration_at, origin, end: origin, synced: Instant::now(), has_key_frame: false })
    }

    /// Adds `chunk`, and returns how many bytes that took. A picture begins at its first key frame.
    pub fn push(&mut self, chunk: &Chunk) -> io::Result<usize> {
        let millis = |time: Time| time.since(self.origin).millis();
        let (start, mut size) =
            (chunk.packets.iter().map(|packet| millis(packet.stamp)).min().unwrap_or(0), 0);
        let mut cluster = vec![Tag::Timestamp(start)];
        for packet in &chunk.packets {
            let is_video = packet.track == VIDEO;
            self.has_key_frame |= is_video && packet.is_key && packet.stamp >= self.origin;
            if self.has_key_frame || !is_video {
                let offset = (millis(packet.stamp) - start).try_into().unwrap_or(i16::MAX);
                let is_key = packet.is_key || !is_video;
                cluster.push(
                    SimpleBlock::new_uncheked(&packet.data, packet.track, offset, false, None, false, is_key)
                        .into(),
                );
                size += packet.data.len();
            }
        }
        if size > 0 {
            write(&mut self.writer, Tag::Cluster(Master::Full(cluster)))?;
        }
        self.end = chunk.span.end;
        if self.synced.elapsed() >= SYNCED_EVERY {
            self.synced = Instant::now();
            self.writer.get_ref().sync_data()?;
        }
        Ok(size)
    }

    /// The [hashes](Chunk::hashes) of the last `count` packets of audio in the file at `path`, finished or
    /// not, and when the last of them starts.
    pub fn tail(path: &Path, count: usize) -> io::Result<(VecDeque<u64>, Time)> {
        let (mut hashes, mut last) = (VecDeque::new(), Time::ZERO);
        // A crash may have cut it short.
        let _ = matroska::read(File::open(path)?, |element| {
            if let Element::Packet { track: AUDIO, stamp, data, .. } = element {
                hashes.push_back(hash_of(data));
                hashes.drain(..hashes.len().saturating_sub(count));
                last = stamp;
            }
            Ok(())
        });
        Ok((hashes, last))
    }

    /// Writes its duration.
    pub fn finish(mut self) -> io::Result<()> {
        let (millis, file) = (self.end.since(self.origin).millis() as f64, self.writer.get_mut());
        file.seek(SeekFrom::Start(self.duration_at))?;
        file.write_all(&[&DURATION[..], &millis.to_be_bytes()].concat())?;
        file.sync_all()
    }
}

fn write(writer: &mut WebmWriter<File>, tag: Tag) -> io::Result<()> {
    writer.write(&tag).map_err(io::Error::other)
}

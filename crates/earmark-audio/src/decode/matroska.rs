//! Reads the Matroska that ffmpeg writes to a pipe.

use std::io::{self, Read};

use webm_iterable::WebmIterator;
use webm_iterable::matroska_spec::{Block, Master, MatroskaSpec, SimpleBlock};

use crate::Time;

pub(crate) enum Element<'a> {
    /// The description of each track. It comes before any packet.
    Tracks(Vec<MatroskaSpec>),
    Packet {
        track: u64,
        stamp: Time,
        is_key: bool,
        data: &'a [u8],
    },
}

/// Gives `take` each element as it arrives.
pub(crate) fn read(matroska: impl Read, mut take: impl FnMut(Element) -> io::Result<()>) -> io::Result<()> {
    let mut cluster_millis = 0;
    WebmIterator::new(matroska, &[MatroskaSpec::Tracks(Master::Start)]).try_for_each(|element| {
        let at =
            move |offset: i16| Time::from_millis(u64::saturating_add_signed(cluster_millis, offset.into()));
        match element.map_err(io::Error::other)? {
            MatroskaSpec::SimpleBlock(data) => {
                let block = SimpleBlock::try_from(&data).map_err(io::Error::other)?;
                let (stamp, data) = (at(block.timestamp), block.raw_frame_data());
                take(Element::Packet { track: block.track, stamp, is_key: block.keyframe, data })?;
            }
            MatroskaSpec::Block(data) => {
                let block = Block::try_from(&data).map_err(io::Error::other)?;
                let (stamp, data) = (at(block.timestamp), block.raw_frame_data());
                take(Element::Packet { track: block.track, stamp, is_key: false, data })?;
            }
            MatroskaSpec::Tracks(Master::Full(tracks)) => take(Element::Tracks(tracks))?,
            MatroskaSpec::Timestamp(millis) => cluster_millis = millis,
            _ => {}
        }
        Ok(())
    })
}

//! Finds truncation in the containers that ffmpeg reads to a clean end when they are cut.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use crate::Source;

const OGG_HEADER: usize = 27;
const LONGEST_OGG_PAGE: u64 = 65_307;
/// Programs that write WAV to a pipe cannot know its size, and state one of at least this.
const UNKNOWN_WAV_SIZE: u32 = 0x7fff_0000;

/// How the file shows that it was cut short, if it does.
pub(super) fn cut_short(source: &Source) -> Option<&'static str> {
    match source {
        Source::File(path) if source.is_regular_file() => inspect(path).ok()?,
        _ => None,
    }
}

fn inspect(path: &Path) -> io::Result<Option<&'static str>> {
    let mut file = File::open(path)?;
    let size = file.metadata()?.len();
    let mut head = [[0; 4]; 2];
    file.read_exact(head.as_flattened_mut())?;
    Ok(match &head[0] {
        b"RIFF" => {
            // The stated size leaves out these eight bytes, though some writers count them.
            let stated = u32::from_le_bytes(head[1]);
            (stated < UNKNOWN_WAV_SIZE && u64::from(stated) > size)
                .then_some("the file is shorter than its header says")
        }
        b"OggS" => {
            let mut tail = Vec::new();
            file.seek(SeekFrom::Start(size.saturating_sub(2 * LONGEST_OGG_PAGE)))?;
            file.read_to_end(&mut tail)?;
            let last_page = tail.windows(5).rposition(|bytes| bytes == b"OggS\0").unwrap_or(0);
            (!is_whole_ogg_page(&tail[last_page..])).then_some("its last Ogg page is incomplete")
        }
        _ => None,
    })
}

/// The header's last byte counts the segments; a table of their sizes follows, then their data.
fn is_whole_ogg_page(page: &[u8]) -> bool {
    let table =
        page.get(OGG_HEADER - 1).and_then(|&count| page.get(OGG_HEADER..OGG_HEADER + usize::from(count)));
    table.is_some_and(|sizes| {
        OGG_HEADER + sizes.len() + sizes.iter().map(|&size| usize::from(size)).sum::<usize>() <= page.len()
    })
}

//! What a file's ending shows and ffmpeg does not tell: that it was cut short, or is a chain of Ogg streams.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use crate::Source;

/// How a page starts. Its flags come next.
const OGG_PAGE: &[u8] = b"OggS\0";
const OGG_IS_FIRST: u8 = 2;
/// The bytes of a page that name its stream.
const OGG_SERIAL: std::ops::Range<usize> = 14..18;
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
            (!is_whole_ogg_page(&last_ogg_page(&mut file)?)).then_some("its last Ogg page is incomplete")
        }
        _ => None,
    })
}

/// Whether the Ogg file `source` ends in another stream than it starts with, as a saved broadcast does
/// whose title has changed. The clock starts again in each, so a seek goes astray.
pub(crate) fn is_chained_ogg(source: &Source) -> bool {
    let Source::File(path) = source else { return false };
    let compare = || -> io::Result<bool> {
        let (mut file, mut head) = (File::open(path)?, Vec::new());
        file.by_ref().take(LONGEST_OGG_PAGE).read_to_end(&mut head)?;
        let last = last_ogg_page(&mut file)?;
        let firsts = head.windows(OGG_HEADER).filter(|page| page.starts_with(OGG_PAGE));
        let mut firsts = firsts.take_while(|page| page[OGG_PAGE.len()] & OGG_IS_FIRST != 0);
        Ok(firsts.all(|page| page.get(OGG_SERIAL) != last.get(OGG_SERIAL)))
    };
    compare().unwrap_or(false)
}

fn last_ogg_page(file: &mut File) -> io::Result<Vec<u8>> {
    let mut tail = Vec::new();
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(2 * LONGEST_OGG_PAGE)))?;
    file.read_to_end(&mut tail)?;
    Ok(tail.split_off(tail.windows(OGG_PAGE.len()).rposition(|bytes| bytes == OGG_PAGE).unwrap_or(0)))
}

/// The header's last byte counts the segments; a table of their sizes follows, then their data.
fn is_whole_ogg_page(page: &[u8]) -> bool {
    let table =
        page.get(OGG_HEADER - 1).and_then(|&count| page.get(OGG_HEADER..OGG_HEADER + usize::from(count)));
    table.is_some_and(|sizes| {
        OGG_HEADER + sizes.len() + sizes.iter().map(|&size| usize::from(size)).sum::<usize>() <= page.len()
    })
}

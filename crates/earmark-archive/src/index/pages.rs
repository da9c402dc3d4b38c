//! A file that is read in place, each page checked when it is first touched. A search touches few,
//! so damage can neither go unseen nor cost a reading of the whole file.
//!
//! ```text
//! pages | a CRC-32 for each | the length of the pages
//! ```

use std::fs::File;
use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use earmark_spot::{Damaged, Store};
use memmap2::Mmap;

/// In bytes. Most touches want only a few.
const PAGE: usize = 1024;

pub(crate) struct Pages {
    map: Mmap,
    length: usize,
    is_checked: Vec<AtomicBool>,
}

impl Pages {
    pub fn open(path: &Path) -> io::Result<Self> {
        let file = File::open(path)?;
        // SAFETY: these files are written once and then only deleted, which leaves a mapping whole.
        #[allow(unsafe_code)]
        let map = unsafe { Mmap::map(&file) }?;
        let length = map.last_chunk().map(|&bytes| u64::from_le_bytes(bytes) as usize);
        let is_whole =
            |&length: &usize| length < map.len() && length + 4 * length.div_ceil(PAGE) + 8 == map.len();
        let length = length.filter(is_whole).ok_or(io::ErrorKind::InvalidData)?;
        Ok(Self {
            map,
            length,
            is_checked: (0..length.div_ceil(PAGE)).map(|_| AtomicBool::new(false)).collect(),
        })
    }

    /// Takes the pages out of this process's memory, until they are next touched.
    pub fn release(&self) {
        // SAFETY: the mapping is read-only, of a file that never changes, so it reads the same afterwards.
        #[cfg(unix)]
        #[allow(unsafe_code)]
        let _ = unsafe { self.map.unchecked_advise(memmap2::UncheckedAdvice::DontNeed) };
    }

    #[cold]
    fn check(&self, page: usize) -> Result<(), Damaged> {
        let (bytes, checksums) = self.map.split_at(self.length);
        let checksum = crc32fast::hash(&bytes[page * PAGE..self.length.min((page + 1) * PAGE)]);
        if checksum.to_le_bytes() != checksums.as_chunks().0[page] {
            return Err(Damaged);
        }
        self.is_checked[page].store(true, Ordering::Relaxed);
        Ok(())
    }
}

impl Store for Pages {
    #[inline]
    fn bytes(&self, range: Range<usize>) -> Result<&[u8], Damaged> {
        let bytes = self.map[..self.length].get(range.clone()).ok_or(Damaged)?;
        for page in range.start / PAGE..range.end.div_ceil(PAGE) {
            if !self.is_checked[page].load(Ordering::Relaxed) {
                self.check(page)?;
            }
        }
        Ok(bytes)
    }
}

/// Writes what [`Pages`] reads.
pub(crate) struct PageWriter<W> {
    out: W,
    length: usize,
    checksums: Vec<crc32fast::Hasher>,
}

impl<W: Write> PageWriter<W> {
    pub fn new(out: W) -> Self {
        Self { out, length: 0, checksums: Vec::new() }
    }

    pub fn finish(mut self) -> io::Result<W> {
        self.checksums
            .into_iter()
            .try_for_each(|checksum| self.out.write_all(&checksum.finalize().to_le_bytes()))?;
        self.out.write_all(&(self.length as u64).to_le_bytes())?;
        Ok(self.out)
    }
}

impl<W: Write> Write for PageWriter<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let (page, bytes) = (self.length / PAGE, &bytes[..bytes.len().min(PAGE - self.length % PAGE)]);
        self.out.write_all(bytes)?;
        self.length += bytes.len();
        self.checksums.resize_with(self.length.div_ceil(PAGE), Default::default);
        if let Some(checksum) = self.checksums.get_mut(page) {
            checksum.update(bytes);
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

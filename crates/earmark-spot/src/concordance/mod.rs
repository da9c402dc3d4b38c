//! An index of the words of many recordings, which finds every place where a term may hit.
//!
//! It holds a dictionary of the distinct words with their keys; the *text*, which is every word
//! heard, in order; and each word's places in the text. A [`Probe`] compares a term with the whole
//! dictionary, and gives each [`Place`] a ceiling on its score. Only the spotter makes hits.

mod builder;
mod columns;
mod lookup;
mod outline;
mod place;
mod probe;
mod runs;

use std::ops::Range;
use std::sync::Arc;

use bytemuck::Pod;
use serde::{Deserialize, Serialize};

use crate::Tongue;
use crate::gate::KeyKind;
use crate::heard::Doubt;
use crate::paths::Voice;
use crate::pronounced::Marks;
use crate::spoken::Spoken;
pub use builder::ConcordanceBuilder;
use columns::Columns;
pub use outline::{Outline, Outliner};
pub use place::Place;
pub use probe::Probe;

/// Words, keys and the gate may change with any release, so a concordance serves only the one that
/// made it. The number is for changes between releases.
const EDITION: &str = concat!("concordance 3 of earmark ", env!("CARGO_PKG_VERSION"));
/// The times of so many entries of the text, which make a cell, are counted from one base.
const CELL: usize = 8;

/// Bytes that hold a concordance. They start on a boundary of 8.
pub trait Store: Sync {
    /// The bytes of `range`, if they are there and sound.
    fn bytes(&self, range: Range<usize>) -> Result<&[u8], Damaged>;
}

/// A concordance is damaged, or from another release. Make it again from the lattices.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Damaged;

/// The arrays, in their stored order. Numbers are in the machine's byte order.
#[derive(Clone, Copy)]
enum Section {
    Edition,
    /// A `u64` for each recording.
    Names,
    /// The [`Voice`] of every word, and perhaps others.
    Voices,
    /// Where each recording starts in the text, and where the last ends.
    Starts,
    /// An [`Entry`] with a word's id, for each word heard. Empty ones lie around each recording, and in long silences.
    Text,
    /// For each cell, its earliest time, in ticks.
    CellTimes,
    /// For each entry, a `u16` of ticks from there to its start.
    Times,
    /// For each word in turn, an [`Entry`] with each of its places in the text.
    Postings,
    /// For each word, and after the last: where its [`Row`] starts, and where its postings do.
    Directory,
    Rows,
    /// Three arrays of [`Columns`] for each [`KeyKind`].
    Columns,
}

const SECTIONS: usize = Section::Columns as usize + 6;
const ALIGNMENT: usize = 64;
/// The start and end of each section.
type Header = [[u64; 2]; SECTIONS];

/// A number, the paths that a word is on, and its doubt. With no path, it lies between recordings.
#[derive(Clone, Copy, Default, PartialEq)]
struct Entry(u32);

impl Entry {
    const NUMBER_BITS: u32 = 27;
    const ON_TRACK: [u32; 2] = [1 << 30, 1 << 31];

    fn new(is_on: [bool; 2], doubt: Doubt) -> Self {
        let [best, eager] = [0, 1].map(|track| if is_on[track] { Self::ON_TRACK[track] } else { 0 });
        Self(best | eager | u32::from(doubt.0) << Self::NUMBER_BITS)
    }

    fn with_number(self, number: u32) -> Self {
        Self(self.0 >> Self::NUMBER_BITS << Self::NUMBER_BITS | number)
    }

    fn number(self) -> u32 {
        self.0 & ((1 << Self::NUMBER_BITS) - 1)
    }

    fn doubt(self) -> Doubt {
        Doubt((self.0 >> Self::NUMBER_BITS) as u8 & 7)
    }

    fn is_on(self, track: usize) -> bool {
        self.0 & Self::ON_TRACK[track] != 0
    }

    fn is_word(self) -> bool {
        self.is_on(0) || self.is_on(1)
    }
}

/// A word of the dictionary.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Row<'a> {
    /// In UTF-8, which is checked only when it is needed.
    text: &'a [u8],
    /// The [`voice_id`] of who heard it, and in what language.
    voice: u32,
    reading: &'a str,
    marks: u16,
    zipf_tenths: u8,
    is_unusual: bool,
    /// One of each [`KeyKind`].
    #[serde(borrow)]
    keys: [&'a [u8]; 2],
}

impl Row<'_> {
    fn spoken(&self, tongue: Tongue) -> Result<Arc<Spoken>, Damaged> {
        let text = str::from_utf8(self.text).map_err(|_| Damaged)?;
        Ok(Spoken::new(tongue, text, self.reading, Marks::from_bits_retain(self.marks), self.zipf_tenths))
    }
}

/// The same in every concordance, so that rows can be copied from one to another.
fn voice_id(voice: &Voice) -> u32 {
    crc32fast::hash(format!("{} {}", voice.language, voice.model).as_bytes())
}

/// What a [`ConcordanceBuilder`] wrote, read in place.
pub struct Concordance<S> {
    store: S,
    header: Header,
    names: Vec<u64>,
    starts: Vec<u32>,
    voices: Vec<Voice>,
}

impl<S: Store> Concordance<S> {
    /// Reads the list of recordings, and no more.
    pub fn open(store: S) -> Result<Self, Damaged> {
        let header = bytemuck::pod_read_unaligned(store.bytes(0..size_of::<Header>())?);
        let mut opened = Self { store, header, names: Vec::new(), starts: Vec::new(), voices: Vec::new() };
        if opened.whole::<u8>(Section::Edition as usize)? != EDITION.as_bytes() {
            return Err(Damaged);
        }
        opened.names = opened.whole(Section::Names as usize)?.to_vec();
        opened.starts = opened.whole(Section::Starts as usize)?.to_vec();
        opened.voices = postcard::from_bytes(opened.whole(Section::Voices as usize)?).map_err(|_| Damaged)?;
        Ok(opened)
    }

    /// The names that its recordings were added by.
    pub fn names(&self) -> &[u64] {
        &self.names
    }

    /// The length of its text: roughly, the words heard in all its recordings.
    pub fn size(&self) -> usize {
        self.count::<u32>(Section::Text as usize)
    }

    /// Where it is kept.
    pub fn store(&self) -> &S {
        &self.store
    }

    fn count<T>(&self, section: usize) -> usize {
        let [start, end] = self.header[section];
        end.saturating_sub(start) as usize / size_of::<T>()
    }

    fn whole<T: Pod>(&self, section: usize) -> Result<&[T], Damaged> {
        let [start, end] = self.header[section].map(|byte| byte as usize);
        bytemuck::try_cast_slice(self.store.bytes(start..end)?).map_err(|_| Damaged)
    }

    fn part<T: Pod>(&self, section: Section, items: Range<usize>) -> Result<&[T], Damaged> {
        let byte = |item: usize| self.header[section as usize][0] as usize + item * size_of::<T>();
        bytemuck::try_cast_slice(self.store.bytes(byte(items.start)..byte(items.end))?).map_err(|_| Damaged)
    }

    fn entry(&self, position: usize) -> Result<Entry, Damaged> {
        Ok(Entry(self.part(Section::Text, position..position + 1)?[0]))
    }

    fn word_count(&self) -> usize {
        self.count::<[u32; 2]>(Section::Directory as usize) - 1
    }

    /// What the directory gives for `word`, in the section that `field` points into.
    fn of_word<T: Pod>(&self, word: u32, field: usize, section: Section) -> Result<&[T], Damaged> {
        let pair: &[[u32; 2]] = self.part(Section::Directory, word as usize..word as usize + 2)?;
        self.part(section, pair[0][field] as usize..pair[1][field] as usize)
    }

    fn row(&self, word: u32) -> Result<Row<'_>, Damaged> {
        postcard::from_bytes(self.of_word(word, 0, Section::Rows)?).map_err(|_| Damaged)
    }

    /// As [`Self::row`], in steps whose waits for memory overlap.
    fn rows(&self, words: impl Iterator<Item = u32>) -> Result<Vec<Row<'_>>, Damaged> {
        let stored: Vec<&[u8]> =
            words.map(|word| self.of_word(word, 0, Section::Rows)).collect::<Result<_, _>>()?;
        std::hint::black_box(stored.iter().fold(0, |sum, bytes| sum ^ bytes.first().unwrap_or(&0)));
        stored.into_iter().map(|bytes| postcard::from_bytes(bytes).map_err(|_| Damaged)).collect()
    }

    /// The places of `word` that are `within` a part of the text.
    fn postings(
        &self,
        word: u32,
        within: &Range<u32>,
    ) -> Result<impl ExactSizeIterator<Item = Entry>, Damaged> {
        let mut all: &[u32] = self.of_word(word, 1, Section::Postings)?;
        // Looking at them means waiting for memory, which the whole text does not need.
        if within.len() + CELL < self.size() {
            let [start, end] = [within.start, within.end]
                .map(|bound| all.partition_point(|&posting| Entry(posting).number() < bound));
            all = &all[start..end];
        }
        Ok(all.iter().copied().map(Entry))
    }

    fn columns(&self, kind: KeyKind) -> Result<Columns<'_>, Damaged> {
        let first = Section::Columns as usize + 3 * kind as usize;
        let (lengths, ids, symbols) = (self.whole(first)?, self.whole(first + 1)?, self.whole(first + 2)?);
        Ok(Columns { lengths: lengths.into(), ids: ids.into(), symbols: symbols.into() })
    }
}

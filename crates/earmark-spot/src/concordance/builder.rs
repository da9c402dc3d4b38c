//! Makes a concordance, from outlines and from other concordances.

use std::collections::BTreeSet;
use std::io::{self, Write};

use bytemuck::cast_slice;
use earmark_audio::Length;
use rustc_hash::FxHashMap;

use super::columns::Columns;
use super::place::tick;
use super::{
    ALIGNMENT, CELL, Concordance, Damaged, EDITION, Entry, Header, Outline, Row, Section, Store, voice_id,
};
use crate::gate::KeyKind;
use crate::paths::Voice;
use crate::spoken::Spoken;

/// A cell ends where words start further apart than this, so that its times fit their 16 bits.
const LONGEST_STEP: Length = Length::from_millis(60_000);

/// Gathers recordings, then writes them as one [`Concordance`].
pub struct ConcordanceBuilder {
    /// Each stored [`Row`], and its id.
    ids: FxHashMap<Box<[u8]>, u32>,
    names: Vec<u64>,
    voices: BTreeSet<Voice>,
    starts: Vec<u32>,
    text: Vec<u32>,
    cell_times: Vec<u32>,
    times: Vec<u16>,
}

impl Default for ConcordanceBuilder {
    fn default() -> Self {
        let (text, cell_times, times, starts) = (vec![0; CELL], vec![0], vec![0; CELL], vec![CELL as u32]);
        Self {
            ids: FxHashMap::default(),
            names: Vec::new(),
            voices: BTreeSet::new(),
            starts,
            text,
            cell_times,
            times,
        }
    }
}

impl ConcordanceBuilder {
    /// As [`Concordance::size`].
    pub fn size(&self) -> usize {
        self.text.len()
    }

    /// Whether it has no recordings.
    pub fn is_empty(&self) -> bool {
        self.names.is_empty()
    }

    /// Adds a recording, to be known by `name`.
    pub fn add(&mut self, name: u64, outline: &Outline) {
        let (mut bytes, mut voices) = (Vec::new(), vec![0; outline.words.len()]);
        let ends = outline.voices.iter().skip(1).map(|&(first, _)| first).chain([voices.len()]);
        for ((first, voice), end) in outline.voices.iter().zip(ends) {
            voices[*first..end].fill(voice_id(voice));
            self.voices.insert(voice.clone());
        }
        let mut voices = voices.into_iter();
        for stretch in outline.words.chunk_by(|a, b| b.2.since(a.2) <= LONGEST_STEP) {
            for cell in stretch.chunks(CELL) {
                let base = cell.iter().map(|&(.., start)| tick(start)).min().unwrap_or(0);
                self.cell_times.push(base);
                for ((spoken, entry, start), voice) in cell.iter().zip(&mut voices) {
                    let id = self.id_of(stored_row(spoken, voice, &mut bytes));
                    self.text.push(entry.with_number(id).0);
                    self.times.push((tick(*start) - base) as u16);
                }
            }
            self.pad_to((self.text.len() + 1).next_multiple_of(CELL));
        }
        self.end_recording(name);
    }

    fn pad_to(&mut self, size: usize) {
        self.text.resize(size, 0);
        self.times.resize(size, 0);
        self.cell_times.resize(size / CELL, 0);
    }

    /// Adds the recordings of `other` that `is_wanted`. If it is damaged, adds none.
    pub fn add_from(
        &mut self,
        other: &Concordance<impl Store>,
        mut is_wanted: impl FnMut(u64) -> bool,
    ) -> Result<(), Damaged> {
        let (text, times) = (other.whole(Section::Text as usize)?, other.whole(Section::Times as usize)?);
        let cell_times = other.whole(Section::CellTimes as usize)?;
        let (directory, rows): (&[[u32; 2]], &[u8]) =
            (other.whole(Section::Directory as usize)?, other.whole(Section::Rows as usize)?);
        self.voices.extend(other.voices.iter().cloned());
        let mut ids = vec![None; other.word_count()];
        for (&name, ends) in
            other.names.iter().zip(other.starts.windows(2)).filter(|(name, _)| is_wanted(**name))
        {
            let (start, end) = (ends[0] as usize, ends[1] as usize);
            for mut entry in text[start..end].iter().copied().map(Entry) {
                if entry.is_word() {
                    let word = entry.number() as usize;
                    let row = || &rows[directory[word][0] as usize..directory[word + 1][0] as usize];
                    entry = entry.with_number(*ids[word].get_or_insert_with(|| self.id_of(row())));
                }
                self.text.push(entry.0);
            }
            self.cell_times.extend_from_slice(&cell_times[start / CELL..end / CELL]);
            self.times.extend_from_slice(&times[start..end]);
            self.end_recording(name);
        }
        Ok(())
    }

    fn id_of(&mut self, row: &[u8]) -> u32 {
        let next = self.ids.len() as u32;
        self.ids.get(row).copied().unwrap_or_else(|| *self.ids.entry(row.into()).or_insert(next))
    }

    fn end_recording(&mut self, name: u64) {
        self.names.push(name);
        self.starts.push(self.text.len() as u32);
    }

    /// Writes what [`Concordance::open`] reads.
    pub fn write(self, out: &mut impl Write) -> io::Result<()> {
        if self.text.len() >> Entry::NUMBER_BITS > 0 {
            return Err(io::Error::other("a recording has too many words to index; split it"));
        }
        let mut rows = vec![&[][..]; self.ids.len()];
        self.ids.iter().for_each(|(row, &id)| rows[id as usize] = row);
        let (directory, postings) = invert(&self.text, &rows);
        let tongues: FxHashMap<_, _> =
            self.voices.iter().map(|voice| (voice_id(voice), voice.tongue())).collect();
        let voices = postcard::to_vec(&self.voices).expect("voices are plain data");
        let columns = KeyKind::BOTH.map(|kind| {
            let rows =
                rows.iter().map(|row| postcard::from_bytes::<Row>(row).expect("rows were written here"));
            Columns::of(&rows.map(|row| (tongues[&row.voice], row.keys[kind as usize])).collect::<Vec<_>>())
        });
        let rows = rows.concat();

        let mut sections: Vec<&[u8]> = vec![EDITION.as_bytes(), cast_slice(&self.names), &voices];
        sections.extend([cast_slice(&self.starts), cast_slice(&self.text), cast_slice(&self.cell_times)]);
        sections.extend([cast_slice(&self.times), cast_slice(&postings)]);
        sections.extend([cast_slice(&directory), &rows[..]]);
        for Columns { lengths, ids, symbols } in &columns {
            sections.extend([cast_slice(lengths), cast_slice(ids), &symbols[..]]);
        }
        let mut end = size_of::<Header>();
        let header: Header = std::array::from_fn(|section| {
            let start = end.next_multiple_of(ALIGNMENT);
            end = start + sections[section].len();
            [start as u64, end as u64]
        });
        [cast_slice(&header)].into_iter().chain(sections).try_for_each(|bytes| {
            out.write_all(bytes)?;
            out.write_all(&[0; ALIGNMENT][..bytes.len().next_multiple_of(ALIGNMENT) - bytes.len()])
        })
    }
}

/// The [`Row`] of `spoken`, written over `bytes`.
fn stored_row<'a>(spoken: &Spoken, voice: u32, bytes: &'a mut Vec<u8>) -> &'a [u8] {
    let (text, keys) = (spoken.text.as_bytes(), KeyKind::BOTH.map(|kind| &kind.of(&spoken.keys)[0][..]));
    let row = Row {
        text,
        voice,
        reading: &spoken.reading,
        marks: spoken.marks.bits(),
        zipf_tenths: spoken.zipf_tenths,
        is_unusual: spoken.is_unusual(),
        keys,
    };
    bytes.clear();
    postcard::to_extend(&row, bytes).expect("plain data can be written to memory");
    bytes
}

/// The directory and postings of `text`.
fn invert(text: &[u32], rows: &[&[u8]]) -> (Vec<[u32; 2]>, Vec<u32>) {
    let words = || (0..).zip(text.iter().copied().map(Entry)).filter(|(_, entry)| entry.is_word());
    let mut directory = vec![[0; 2]; rows.len() + 1];
    words().for_each(|(_, entry)| directory[entry.number() as usize + 1][1] += 1);
    for (word, row) in rows.iter().enumerate() {
        directory[word + 1] =
            [directory[word][0] + row.len() as u32, directory[word][1] + directory[word + 1][1]];
    }
    let mut next: Vec<u32> = directory.iter().map(|starts| starts[1]).collect();
    let mut postings = vec![0; next[rows.len()] as usize];
    for (position, entry) in words() {
        let next = &mut next[entry.number() as usize];
        postings[*next as usize] = entry.with_number(position).0;
        *next += 1;
    }
    (directory, postings)
}

//! Archives of made-up lattices, on a real disk.

mod faults;
mod keeping;
mod queries;
mod searching;
mod stored;
mod stories;

use std::fs;
use std::path::{Path, PathBuf};

use earmark_archive::{Archive, Error, Heard, Labels, Mention, SearchOptions, Taken, parse_zone};
use earmark_audio::{Source, Span};
use earmark_lattice::{Block, Slot, synthetic};
use earmark_spot::Query;

/// An archive in a fresh folder, with stand-ins for its media beside it.
struct Desk {
    folder: tempfile::TempDir,
    archive: Archive,
}

/// `whole`, divided every `slots` slots.
fn divided(whole: &Block, slots: usize) -> Vec<Block> {
    let mut start = whole.span.start;
    let piece = |slots: &[Slot]| {
        let end = slots[slots.len() - 1].span.end;
        Block {
            span: Span::new(std::mem::replace(&mut start, end), end),
            slots: slots.to_vec(),
            ..whole.clone()
        }
    };
    whole.slots.chunks(slots).map(piece).collect()
}

fn aired(station: &str, time: &str, zone: &str) -> Labels {
    let mut labels = Labels::default();
    (labels.station, labels.time) = (Some(station.to_owned()), Some(time.parse().unwrap()));
    labels.timezone = Some(parse_zone(zone).unwrap());
    labels
}

fn search(archive: &Archive, query: &str, options: &SearchOptions) -> Vec<Result<Mention, Error>> {
    archive.search([Query::parse(query, &archive.aliases().unwrap()).unwrap()], options).unwrap().collect()
}

fn name_of(source: &Source) -> String {
    Path::new(&source.to_string()).file_name().unwrap().to_str().unwrap().to_owned()
}

/// Each hit as `name:heard`.
fn shown(found: Vec<Result<Mention, Error>>) -> String {
    let show = |mention: Mention| format!("{}:{}", name_of(&mention.recording.source), mention.hit.heard);
    found.into_iter().map(|mention| show(mention.unwrap())).collect::<Vec<_>>().join(" ")
}

impl Desk {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self { archive: Archive::create(folder.path().join("archive")).unwrap(), folder }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// The archive's files in `folder` whose names have `ending`.
    fn files(&self, folder: &str, ending: &str) -> Vec<PathBuf> {
        let entries = fs::read_dir(self.archive.path().join(folder)).into_iter().flatten();
        entries
            .map(|entry| entry.unwrap().path())
            .filter(|path| path.to_str().unwrap().ends_with(ending))
            .collect()
    }

    /// Writes `text` as the file `name`, and takes that in as a recording of those words.
    fn add(&self, name: &str, text: &str) -> Taken {
        self.add_with(name, text, &Labels::default())
    }

    fn add_with(&self, name: &str, text: &str, labels: &Labels) -> Taken {
        fs::write(self.path(name), text).unwrap();
        self.take(name, &divided(&synthetic::frames(text), 40), labels)
    }

    /// Takes in the file `name` as indexing does, with `blocks` in place of listening.
    fn take(&self, name: &str, blocks: &[Block], labels: &Labels) -> Taken {
        let source = Source::File(self.path(name));
        let (media, details) = (self.archive.examine(&source).unwrap(), labels.details(&source, None).0);
        if self.archive.has_heard(&media, 1).unwrap() {
            return self.archive.meet(&media, 1, &details).unwrap();
        }
        let mut draft = self.archive.draft().unwrap();
        blocks.iter().for_each(|block| draft.push(block).unwrap());
        draft.commit(&media, Heard { track: 1, ..Heard::default() }, &details).unwrap()
    }

    fn find(&self, query: &str) -> String {
        shown(search(&self.archive, query, &SearchOptions::default()))
    }
}

//! Archives as each format stored them. `fixtures/README.md` says how they were made.

use std::fs;
use std::path::Path;

use earmark_archive::{Archive, ErrorKind, SearchOptions};

use crate::{search, shown};

fn copy_of(fixture: &str) -> tempfile::TempDir {
    let (from, to) = (
        Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(fixture),
        tempfile::tempdir().unwrap(),
    );
    for folder in ["", "lattices", "index"] {
        fs::create_dir_all(to.path().join(folder)).unwrap();
        for file in
            fs::read_dir(from.join(folder)).unwrap().map(Result::unwrap).filter(|file| file.path().is_file())
        {
            fs::copy(file.path(), to.path().join(folder).join(file.file_name())).unwrap();
        }
    }
    to
}

#[test]
fn format_1_opens_whole() {
    let copy = copy_of("format-1");
    for _ in ["as stored", "after a check"] {
        let found =
            search(&Archive::open(copy.path()).unwrap(), "WHO OR Zelenskyy", &SearchOptions::default());
        let first = found[0].as_ref().unwrap();
        assert_eq!(first.recording.station.as_deref(), Some("Synthetic Radio"));
        let clock = first.recording.clock_at(first.hit.span.start, None).unwrap();
        assert_eq!(clock.strftime("%F %T %Q").to_string(), "2021-03-04 18:00:11 Asia/Seoul");
        let stories = Archive::open(copy.path()).unwrap().stories(&first.recording).unwrap().unwrap();
        assert!(stories[0].topic.is_some() && !stories[0].keywords.is_empty());
        let archive = Archive::open(copy.path()).unwrap();
        assert!(archive.segments(&first.recording).is_some_and(|segments| !segments.is_empty()));
        assert!(archive.waveform(&first.recording).is_some());
        assert!(search(&archive, "weather", &SearchOptions::default()).is_empty(), "it is marked wrong");
        assert!(archive.voice("country").unwrap().examples[0].samples.len() > 4000);
        assert_eq!(shown(search(&archive, "@country", &SearchOptions::default())), "bulletin.opus:ukraine");
        assert_eq!(shown(found), "bulletin.opus:zelenskyy bulletin.opus:world health organization");
        assert!(Archive::check(copy.path()).unwrap().is_sound());
    }
}

#[test]
fn an_archive_from_a_newer_earmark_is_refused_and_left_alone() {
    let copy = copy_of("format-1");
    let catalogue = copy.path().join("catalogue.sqlite");
    rusqlite::Connection::open(&catalogue).unwrap().pragma_update(None, "user_version", 999).unwrap();
    let before = fs::read(&catalogue).unwrap();
    for error in [
        Archive::open(copy.path()).err(),
        Archive::create(copy.path()).err(),
        Archive::check(copy.path()).err(),
    ] {
        assert!(
            error.as_ref().is_some_and(
                |error| error.kind() == ErrorKind::Newer && error.to_string().contains("upgrade")
            ),
            "{error:?}"
        );
    }
    assert_eq!(fs::read(&catalogue).unwrap(), before);
}

//! Files that move and change, and what users add and remove.

use std::fs;

use earmark_archive::{Archive, Details, Heard, Labels, Outcome, SearchOptions, Selection, parse_zone};
use earmark_audio::Source;
use earmark_lattice::synthetic;

use crate::{Desk, aired, name_of, search, shown};

#[test]
fn a_file_is_known_by_its_content() {
    let (desk, no_labels) = (Desk::new(), Labels::default());
    let first = desk.add_with("a", "heavy rain", &aired("BBC", "2021-03-04 18:00", "UTC"));
    assert_eq!(
        (first.outcome, desk.take("a", &[], &no_labels).outcome),
        (Outcome::Added, Outcome::Unchanged)
    );

    fs::copy(desk.path("a"), desk.path("copy")).unwrap();
    assert_eq!(desk.take("copy", &[], &no_labels).outcome, Outcome::Copied);
    assert_eq!(desk.find("rain"), "a:rain");
    assert!(
        desk.archive.named(desk.path("copy"), false).is_err(),
        "tidying a copy away must not take the original"
    );
    fs::rename(desk.path("a"), desk.path("moved")).unwrap();
    assert_eq!(name_of(&desk.archive.media(&first.recording).unwrap()), "copy");

    let moved = desk.take("moved", &[], &aired("Other", "2000-01-01", "UTC"));
    assert_eq!(
        (moved.outcome, desk.find("rain")),
        (Outcome::Moved(first.recording.source), "moved:rain".to_owned())
    );
    assert_eq!((moved.recording.id, moved.recording.aired), (first.recording.id, first.recording.aired));
    assert!(moved.recording.station.unwrap() == "BBC" && moved.has_other_details);
}

#[test]
fn a_file_that_is_written_over_loses_nothing_and_misleads_nobody() {
    let desk = Desk::new();
    desk.add_with("latest", "heavy rain", &aired("BBC", "2021-03-04 18:00", "UTC"));
    let written = fs::metadata(desk.path("latest")).unwrap().modified().unwrap();
    fs::write(desk.path("latest"), "heavy snow").unwrap();
    if cfg!(unix) {
        fs::File::open(desk.path("latest")).unwrap().set_modified(written).unwrap();
    }
    let changed = desk.take("latest", &[synthetic::frames("heavy snow")], &Labels::default());
    assert_eq!(
        (changed.superseded.len(), changed.recording.station.as_deref(), changed.recording.aired),
        (1, Some("BBC"), None)
    );
    assert_eq!(desk.find("rain OR snow"), "latest:snow");
    assert!(desk.archive.media(&changed.superseded[0]).unwrap_err().to_string().contains("has changed"));

    assert_eq!(desk.archive.scope(&Selection::default()).unwrap().superseded, 1);
    assert_eq!([false, true].map(|all| desk.archive.named(desk.path("latest"), all).unwrap().len()), [1, 2]);

    let mut options = SearchOptions::default();
    options.selection.superseded = true;
    assert_eq!(shown(search(&desk.archive, "rain OR snow", &options)), "latest:rain latest:snow");
    assert!(matches!(desk.add("yesterday", "heavy rain").outcome, Outcome::Moved(_)));
    assert_eq!(desk.find("rain OR snow"), "yesterday:rain latest:snow");
}

#[test]
fn a_file_that_holds_another_broadcast_each_day_keeps_them_all() {
    let desk = Desk::new();
    desk.add_with("latest", "heavy rain", &aired("BBC", "2021-03-04 18:00", "UTC"));
    desk.add_with("latest", "heavy snow", &aired("BBC", "2021-03-05 18:00", "UTC"));
    assert!(desk.add("latest", "heavy snow").superseded.is_empty());
    assert_eq!(desk.find("rain OR snow"), "latest:rain latest:snow");
}

#[test]
fn a_file_that_changes_while_it_is_heard_is_not_kept() {
    let desk = Desk::new();
    fs::write(desk.path("growing"), "so far").unwrap();
    let (media, mut draft) =
        (desk.archive.examine(&Source::File(desk.path("growing"))).unwrap(), desk.archive.draft().unwrap());
    draft.push(&synthetic::frames("so far")).unwrap();
    fs::write(desk.path("growing"), "so far so good").unwrap();
    let error =
        draft.commit(&media, Heard { track: 1, ..Heard::default() }, &Details::default()).unwrap_err();
    assert!(
        error.to_string().contains("changed while")
            && desk.find("far").is_empty()
            && desk.files("", "partial").is_empty()
    );
}

#[test]
fn a_redo_replaces_only_what_was_heard_and_only_if_it_finishes() {
    let desk = Desk::new();
    let first = desk.add_with("a", "heavy rain", &aired("BBC", "2021-03-04 18:00", "UTC")).recording;
    desk.archive.extend_index().unwrap();
    let redo = |text, is_interrupted| {
        let mut draft = desk.archive.draft().unwrap();
        draft.push(&synthetic::frames(text)).unwrap();
        let heard = Heard { track: 1, is_redo: true, is_interrupted, problem: None };
        draft
            .commit(&desk.archive.examine(&first.source).unwrap(), heard, &Details::default())
            .unwrap()
            .recording
    };
    redo("heavy", true);
    assert_eq!(desk.find("rain OR snow"), "a:rain");
    let redone = redo("heavy snow", false);
    assert_eq!((&redone.id, &redone.station, &redone.aired), (&first.id, &first.station, &first.aired));
    assert_eq!(desk.find("rain OR snow"), "a:snow");
    desk.archive.sweep().unwrap();
    assert_eq!(desk.files("lattices", ".lattice").len(), 1);
}

#[test]
fn removing_forgets_the_words_and_leaves_the_media() {
    let desk = Desk::new();
    ["news", "news2"].iter().for_each(|folder| fs::create_dir(desk.path(folder)).unwrap());
    let [_, by_id, _] = [("news/a", "secret rain"), ("b", "some rain"), ("news2/c", "more rain")]
        .map(|(name, text)| desk.add(name, text));
    desk.archive.extend_index().unwrap();
    let unfinished = desk
        .archive
        .search(["rain".parse::<earmark_spot::Keyword>().unwrap().into()], &SearchOptions::default())
        .unwrap();

    desk.archive.remove(&desk.archive.named(desk.path("news"), false).unwrap()).unwrap();
    desk.archive.remove(&desk.archive.named(&by_id.recording.id[..8], false).unwrap()).unwrap();
    assert_eq!(desk.find("rain"), "c:rain");
    assert_eq!(
        shown(unfinished.collect()),
        "a:rain b:rain c:rain",
        "a search sees the archive as it was when it began"
    );
    assert!(["", "news", "zzzzzzzz"].iter().all(|name| desk.archive.named(name, false).is_err()));

    Archive::check(desk.archive.path()).unwrap();
    assert_eq!((desk.files("lattices", ".lattice").len(), desk.find("rain")), (1, "c:rain".to_owned()));
    let holds = |path: &std::path::PathBuf, text: &[u8]| {
        fs::read(path).unwrap().windows(text.len()).any(|part| part == text)
    };
    assert!(
        !holds(&desk.files("index", "")[0], b"secret") && !holds(&desk.files("", ".sqlite")[0], b"news/a")
    );
    assert_eq!(fs::read_to_string(desk.path("news/a")).unwrap(), "secret rain");
}

#[test]
fn a_zone_alone_keeps_the_reading_of_the_clock() {
    let desk = Desk::new();
    desk.add_with("a", "heavy rain", &aired("NHK", "2021-03-04 18:00", "UTC"));
    let (recording, mut labels) =
        (desk.archive.recordings(&Selection::default()).unwrap().remove(0), Labels::default());
    labels.timezone = parse_zone("asia/tokyo").ok();
    desk.archive.edit(&[labels.applied_to(&recording).unwrap()]).unwrap();
    let edited = desk.archive.recording(&recording.id).unwrap().unwrap();
    assert_eq!(edited.aired.unwrap().start.to_string(), "2021-03-04T18:00:00+09:00[Asia/Tokyo]");
    assert_eq!(edited.station, recording.station);
}

#[test]
fn saved_aliases_join_every_query() {
    let desk = Desk::new();
    desk.add("a", "america and the states");
    desk.archive
        .add_aliases(&["U.S. = America".parse().unwrap(), "US = the states | America".parse().unwrap()])
        .unwrap();
    assert_eq!(desk.find("US NOT China"), "a:america a:the states");
    desk.archive.remove_aliases("US = america").unwrap();
    assert_eq!(desk.find("U.S."), "a:the states");
    assert!(desk.archive.remove_aliases("US = China").is_err() && desk.archive.remove_aliases("us").is_err());
    desk.archive.remove_aliases("US").unwrap();
    assert_eq!(desk.archive.aliases().unwrap().iter().count(), 0);
}

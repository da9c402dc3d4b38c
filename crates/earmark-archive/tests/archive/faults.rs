//! Damage, loss, and several users at once.

use std::fs;
use std::sync::atomic::{AtomicUsize, Ordering};

use earmark_archive::{Archive, Details, ErrorKind, FindingKind, Heard, Outcome, SearchOptions};
use earmark_lattice::synthetic;
use earmark_spot::Query;

use crate::{Desk, aired, search, shown};

fn filled() -> Desk {
    let desk = Desk::new();
    desk.add_with(
        "a",
        "heavy rain in the north and more rain later",
        &aired("BBC", "2021-03-04 18:00", "UTC"),
    );
    desk.add("b", "no rain in the south");
    desk.archive.add_aliases(&["wet = rain".parse().unwrap()]).unwrap();
    desk.archive.extend_index().unwrap();
    desk
}

const HITS: &str = "a:rain a:rain b:rain";

#[test]
fn damage_to_any_file_is_either_harmless_or_reported() {
    let (desk, mut rng, mut reported) = (filled(), fastrand::Rng::with_seed(0), 0);
    for path in [desk.files("lattices", ""), desk.files("index", "")].concat() {
        let (whole, is_index) = (fs::read(&path).unwrap(), path.extension().unwrap() == "words");
        for round in 0..60 {
            let (mut bytes, at) = (whole.clone(), rng.usize(..whole.len()));
            if round % 4 == 0 {
                bytes.truncate(at)
            } else {
                bytes[at] ^= rng.u8(1..)
            }
            fs::write(&path, bytes).unwrap();
            let found =
                search(&Archive::open(desk.archive.path()).unwrap(), "rain", &SearchOptions::default());
            if let Some(Err(error)) = found.iter().find(|found| found.is_err() && !is_index) {
                assert!(
                    error.kind() == ErrorKind::Lattice
                        && error.to_string().contains("index the recording again")
                );
                reported += 1;
            } else {
                assert_eq!(shown(found), HITS, "{}, byte {at}", path.display());
            }
        }
        fs::write(&path, whole).unwrap();
    }
    assert!(reported > 100);
}

#[test]
fn a_damaged_lattice_is_reported_until_it_is_heard_again() {
    let desk = Desk::new();
    desk.add_with("a", "heavy rain", &aired("BBC", "2021-03-04", "UTC"));
    fs::write(&desk.files("lattices", ".lattice")[0], "junk").unwrap();
    desk.add("b", "light snow");
    let report = Archive::check(desk.archive.path()).unwrap();
    assert!(!report.is_sound() && report.findings.len() == 1);
    let mut found = search(&desk.archive, "snow", &SearchOptions::default());
    assert!(found.remove(0).is_err() && shown(found) == "b:snow");

    let again = desk.add("a", "heavy rain");
    assert_eq!((again.outcome, again.recording.station.unwrap()), (Outcome::Redone, "BBC".to_owned()));
    assert!(
        Archive::check(desk.archive.path()).unwrap().findings.is_empty() && desk.find("rain") == "a:rain"
    );
}

#[test]
fn a_lost_index_costs_only_time() {
    let desk = filled();
    let unindexed = || {
        desk.archive
            .search([Query::parse("rain", &Default::default()).unwrap()], &SearchOptions::default())
            .unwrap()
            .unindexed()
    };
    fs::remove_dir_all(desk.archive.path().join("index")).unwrap();
    assert!(desk.find("rain") == HITS && unindexed().millis() > 0);
    Archive::check(desk.archive.path()).unwrap();
    assert!(desk.find("rain") == HITS && unindexed().millis() == 0);
}

#[test]
fn a_lost_catalogue_is_made_again_from_the_lattices() {
    for content in [None, Some(""), Some("not a database, though long enough to have been one")] {
        let desk = filled();
        let (root, catalogue) = (desk.archive.path(), &desk.files("", ".sqlite")[0]);
        content.map_or_else(|| fs::remove_file(catalogue), |content| fs::write(catalogue, content)).unwrap();
        for opened in [Archive::open(root), Archive::create(root)] {
            assert!(opened.err().unwrap().to_string().contains("earmark check"), "{content:?}");
        }
        let report = Archive::check(root).unwrap();
        assert!(
            report.is_sound() && report.findings.iter().all(|finding| finding.kind == FindingKind::Recovered)
        );
        let found = search(&Archive::open(root).unwrap(), "rain", &SearchOptions::default());
        assert_eq!(found[0].as_ref().unwrap().recording.station.as_deref(), Some("BBC"));
        assert_eq!(shown(found), HITS);
    }
}

#[test]
fn recovery_keeps_the_best_lattice_and_owns_up_to_the_rest() {
    let desk = Desk::new();
    desk.add("lost", "thick fog");
    let damaged = desk.files("lattices", ".lattice").remove(0);
    desk.add("latest", "light rain");
    let latest = desk.add("latest", "heavy rain").recording;
    for (text, is_interrupted) in [("heavy snow", false), ("heavy hail", false), ("heavy", true)] {
        let mut draft = desk.archive.draft().unwrap();
        draft.push(&synthetic::frames(text)).unwrap();
        let heard = Heard { track: 1, is_redo: true, is_interrupted, problem: None };
        draft.commit(&desk.archive.examine(&latest.source).unwrap(), heard, &Details::default()).unwrap();
    }
    fs::remove_file(&desk.files("", ".sqlite")[0]).unwrap();

    // A recovery that fails part of the way through must not leave an archive that looks empty.
    let mut newer = fs::read(&damaged).unwrap();
    *newer.iter_mut().nth_back("earmark-lattice".len()).unwrap() += 1;
    fs::write(&damaged, newer).unwrap();
    assert_eq!(Archive::check(desk.archive.path()).unwrap_err().kind(), ErrorKind::Newer);
    assert_eq!(Archive::open(desk.archive.path()).err().unwrap().kind(), ErrorKind::Damaged);

    fs::write(&damaged, "junk").unwrap();
    assert!(!Archive::check(desk.archive.path()).unwrap().is_sound());
    let archive = Archive::open(desk.archive.path()).unwrap();
    assert_eq!(shown(search(&archive, "rain OR snow OR hail", &SearchOptions::default())), "latest:hail");
    assert_eq!(archive.scope(&Default::default()).unwrap().unheard, 1);
}

#[test]
fn media_that_has_gone_is_still_searched() {
    let desk = filled();
    fs::remove_file(desk.path("a")).unwrap();
    let report = Archive::check(desk.archive.path()).unwrap();
    assert!(
        report.is_sound() && report.findings[0].kind == FindingKind::NoMedia && desk.find("rain") == HITS
    );
}

#[test]
fn searches_and_backups_see_all_that_writers_have_finished() {
    let (desk, finished) = (Desk::new(), AtomicUsize::new(0));
    let count = |archive: &Archive| {
        search(archive, "rain", &SearchOptions::default()).into_iter().map(Result::unwrap).count()
    };
    std::thread::scope(|scope| {
        let writers = ["x", "y"].map(|writer| {
            // Each has a connection of its own, as a process would.
            let own = Desk {
                folder: tempfile::tempdir().unwrap(),
                archive: Archive::create(desk.archive.path()).unwrap(),
            };
            let finished = &finished;
            scope.spawn(move || {
                for number in 0..12 {
                    own.add(&format!("{writer}{number}"), &format!("rain {writer} {number}"));
                    finished.fetch_add(1, Ordering::SeqCst);
                    own.add(&format!("both{number}"), &format!("snow {number}"));
                    own.add("passing", &format!("fog {writer} {number}"));
                    own.archive.remove(&own.archive.named(own.path("passing"), false).unwrap()).unwrap();
                }
            })
        });
        for round in (0..).take_while(|_| !writers.iter().all(|writer| writer.is_finished())) {
            let (least, copy) = (finished.load(Ordering::SeqCst), desk.path(&format!("copy{round}")));
            assert!(count(&desk.archive) >= least);
            assert!(desk.archive.backup(&copy).unwrap().findings.is_empty());
            assert!(count(&Archive::open(copy).unwrap()) >= least);
        }
    });
    let report = Archive::check(desk.archive.path()).unwrap();
    assert_eq!(
        (report.is_sound(), report.recordings, desk.files("lattices", ".lattice").len()),
        (true, 36, 36)
    );
}

#[test]
fn a_backup_has_what_users_added_and_overwrites_nothing() {
    let desk = filled();
    desk.archive.backup(desk.path("copy")).unwrap();
    assert_eq!(
        shown(search(&Archive::open(desk.path("copy")).unwrap(), "wet", &SearchOptions::default())),
        HITS
    );
    for taken in ["copy", "archive", "a"] {
        assert_eq!(desk.archive.backup(desk.path(taken)).unwrap_err().kind(), ErrorKind::Usage);
    }
}

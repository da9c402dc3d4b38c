//! Stories as a filter, as the span of AND and NOT, and as results.

use earmark_archive::{Archived, Order, SearchOptions, Selection, Within};
use earmark_audio::{Span, Time};
use earmark_spot::Query;
use earmark_topics::Story;

use crate::{Desk, name_of, search, shown};

/// `a` has a story on each side of its pause, and `b` has not been divided.
fn desk() -> (Desk, Archived) {
    let desk = Desk::new();
    let a = desk.add("a", "apple pie and apple cake ... ... ... apple shares").recording;
    desk.add("b", "pie shares");
    let story = |start, end, topic: &str| {
        let mut story = Story::over(Span::new(Time::from_millis(start), Time::from_millis(end)));
        story.topic = Some(topic.to_owned());
        story
    };
    desk.archive
        .keep_stories(&a, &[story(0, 4000, "Food"), story(9000, 14_000, "Economy and business")])
        .unwrap();
    (desk, a)
}

#[test]
fn operators_and_topics_go_by_stories() {
    let cases = [
        // (query, within, topic, hits)
        ("pie AND shares", Within::Story, "", "b:pie b:shares"),
        ("pie AND shares", Within::Recording, "", "a:pie a:shares b:pie b:shares"),
        ("apple AND shares", Within::Story, "", "a:apple a:shares"),
        ("apple NOT shares", Within::Story, "", "a:apple a:apple"),
        ("apple NOT shares", Within::Recording, "", ""),
        ("cake NEAR/30s shares", Within::Story, "", "a:cake a:shares"),
        ("apple OR shares", Within::Story, "BUSINESS", "a:apple a:shares"),
        ("apple", Within::Story, "sports", ""),
    ];
    let desk = desk().0;
    for is_indexed in [false, true] {
        for (query, within, topic, expected) in cases {
            let mut options = SearchOptions::default();
            (options.within, options.topics) = (within, topic.split_whitespace().map(String::from).collect());
            assert_eq!(
                shown(search(&desk.archive, query, &options)),
                expected,
                "{query}, indexed: {is_indexed}"
            );
        }
        desk.archive.extend_index().unwrap();
    }
}

#[test]
fn a_story_comes_once_with_all_its_hits() {
    let desk = desk().0;
    let stories = |order, limit| -> Vec<_> {
        let mut options = SearchOptions::default();
        (options.order, options.limit) = (order, limit);
        let queries = ["apple", "pie"].map(|term| Query::parse(term, &Default::default()).unwrap());
        let found = desk.archive.search(queries, &options).unwrap().stories().map(Result::unwrap);
        found
            .map(|it| format!("{} {:?} {}", name_of(&it.recording.source), it.story.topic, it.mentions.len()))
            .collect()
    };
    let all = ["a Some(\"Food\") 3", "a Some(\"Economy and business\") 1", "b None 1"];
    for _ in ["read whole", "indexed"] {
        assert_eq!(stories(Order::Time, None), all);
        assert_eq!(stories(Order::Time, Some(1)), all[..1]);
        assert_eq!(stories(Order::Newest, Some(2)), [all[2], all[1]]);
        desk.archive.extend_index().unwrap();
    }
}

#[test]
fn stories_go_when_their_recording_does() {
    let (desk, a) = desk();
    let scope = desk.archive.story_scope(&Selection::default()).unwrap();
    assert_eq!((scope.undivided, scope.topics.len()), (1, 2));
    desk.archive.remove(&[a.clone().into()]).unwrap();
    assert_eq!(desk.archive.stories(&a).unwrap(), None);
    desk.archive.keep_stories(&a, &[]).unwrap();
    assert_eq!(desk.archive.stories(&a).unwrap(), None);
}

#[test]
fn damaged_stories_are_never_taken_for_none() {
    let desk = desk().0;
    let catalogue = rusqlite::Connection::open(desk.archive.path().join("catalogue.sqlite")).unwrap();
    catalogue.execute("UPDATE stories SET stories = substr(stories, 2)", []).unwrap();
    let found = search(&desk.archive, "apple NOT shares", &SearchOptions::default());
    assert!(matches!(&found[..], [Err(error)] if error.to_string().contains("stories --redo")), "{found:?}");
    assert!(!earmark_archive::Archive::check(desk.archive.path()).unwrap().is_sound());
}

//! A search gives the spotter's hits, in order, whatever state the index is in.

use earmark_archive::{Grouping, Labels, Mark, Order, SearchOptions, parse_zone};
use earmark_lattice::{Block, synthetic};
use earmark_spot::{Forms, Hit, Query, Spotter, Terms};

use crate::{Desk, aired, divided, search, shown};

const WORDS: &str = "the a in of said rain tr[ai|a:0.3]n rains interest rates int[e|a:0.4]rest zelen[s|z:0.4]ky zelenskyy \
    zel [en|in:0.4]ski ... twenty one u s us u[s|-s:0.2] [|mayor:0.2]s mayor's health care healthcare ha ha ha \
    united nations high commissioner campo [er|her:0.4]moso [|sh:0.2][|and:0.2] susan[|a:0.1] reb[e|i:0.1]cca";
const TERMS: [&str; 13] = [
    "rain",
    "the",
    "interest rates",
    "Zelenskyy",
    "2021",
    "US",
    "mayor",
    "healthcare",
    "ha ha",
    "Campohermoso",
    "Susan Shand",
    "Rebekah",
    "UN = United Nations | United Nations High Commissioner",
];

/// Runs of [`WORDS`], so that phrases occur.
fn random_recording(rng: &mut fastrand::Rng) -> (String, Vec<Block>) {
    let words: Vec<_> = WORDS.split_whitespace().collect();
    let mut run = |_| {
        let start = rng.usize(..words.len());
        words[start..words.len().min(start + rng.usize(1..5))].join(" ")
    };
    let [before, after] = [(); 2].map(|()| (0..75).map(&mut run).collect::<Vec<_>>().join(" "));
    // A silence too long for the index's offsets, and a chain of overlapping matches.
    let (silence, laughter) = ("... ".repeat(rng.usize(..300)), "ha ".repeat(rng.usize(..60)));
    let text = format!("so {before} {silence} {after} {laughter}");
    let mut whole = if rng.u8(..4) > 0 { synthetic::frames(&text) } else { synthetic::steps(&text) };
    // A best token that is only a space stands for a blank, which only the eager path reads past.
    let is_space =
        |token: u32| whole.vocabulary.merges_repeats() && whole.vocabulary.tokens[token as usize] == b" ";
    whole
        .slots
        .iter_mut()
        .filter(|slot| is_space(slot.best().token))
        .for_each(|slot| slot.choices[0].token = 0);
    (text, divided(&whole, rng.usize(5..200)))
}

#[test]
fn a_search_gives_the_hits_of_the_spotter() {
    let mut compared = 0;
    for seed in 0..12 {
        let (desk, mut rng, mut recordings) = (Desk::new(), fastrand::Rng::with_seed(seed), Vec::new());
        for number in 0..4 {
            let (text, blocks) = random_recording(&mut rng);
            std::fs::write(desk.path(&number.to_string()), text).unwrap();
            recordings
                .push((desk.take(&number.to_string(), &blocks, &Labels::default()).recording.id, blocks));
            // The last is left out of the index, and the others are merged into it.
            if number < 3 {
                desk.archive.extend_index().unwrap();
            }
        }
        if seed % 2 == 1 {
            desk.archive.remember_searches();
            TERMS.iter().for_each(|term| drop(search(&desk.archive, term, &SearchOptions::default())));
        }
        let mut options = SearchOptions::default();
        options.matching.min_score = [0.35, 0.0, 0.05][seed as usize % 3];
        options.matching.forms = [Forms::Plural, Forms::None, Forms::All, Forms::Plural][seed as usize % 4];
        options.matching.exact = seed % 5 == 4;
        for term in TERMS {
            let terms = Terms::new(&[term.parse().unwrap()], options.matching.clone()).unwrap();
            let spotted = |(id, blocks): &(String, Vec<Block>)| -> Vec<(String, Hit)> {
                Spotter::spot_all(&terms, blocks).into_iter().map(|hit| (id.clone(), hit)).collect()
            };
            let found = |options: &SearchOptions| -> Vec<_> {
                search(&desk.archive, term, options)
                    .into_iter()
                    .map(Result::unwrap)
                    .map(|it| (it.recording.id.clone(), it.hit))
                    .collect()
            };
            let mut expected: Vec<_> = recordings.iter().flat_map(spotted).collect();
            (options.order, options.limit) = (Order::Time, None);
            assert!(found(&options) == expected, "seed {seed}, {term}");
            compared += expected.len();

            (options.order, options.limit) = (Order::Newest, Some(rng.usize(1..30)));
            assert!(
                found(&options).iter().eq(expected.iter().rev().take(options.limit.unwrap())),
                "seed {seed}, {term}"
            );

            let place = |id: &String| recordings.iter().rev().position(|(known, _)| known == id);
            expected.sort_by(|a, b| b.1.score.total_cmp(&a.1.score).then(place(&a.0).cmp(&place(&b.0))));
            options.order = Order::Score;
            assert!(
                found(&options).iter().eq(expected.iter().take(options.limit.unwrap())),
                "seed {seed}, {term}"
            );
        }
    }
    assert!(compared > 5000, "only {compared} hits were compared");
}

#[test]
fn a_search_gives_the_hits_of_the_spotter_where_languages_mix() {
    const SPEECH: [(&str, &str, &str); 4] = [
        (
            "ko",
            " ",
            "대통령이 대통녕은 한국 은행이 한국은행 오늘 [장|잔:0.3]그리 비행을 3명 세 명이 1만 5천 원 KBS가 ... 목소리 소리를",
        ),
        (
            "ja",
            "",
            "東京都 の 京都 、 日本 銀行 は ふきげん 。 不機嫌 急根 [講|公:0.3]演 ジョー・バイデン 3人 KBS ... 子ども が",
        ),
        ("en", " ", "the president of KBS said rain ... in seoul"),
        ("fr", " ", "le président de KBS l'Ukraine"),
    ];
    let terms = "대통령 한국은행 장거리 3명 5천원 소리 京都 日本銀行 不機嫌 求婚 こうえん バイデン 三人 子供 KBS president";
    let mut compared = 0;
    for seed in 0..6 {
        let (desk, mut rng, mut recordings) = (Desk::new(), fastrand::Rng::with_seed(seed), Vec::new());
        for name in ["a", "b", "c"] {
            let turn = |_| {
                let (language, joint, words) = SPEECH[rng.usize(..SPEECH.len())];
                let words: Vec<_> = words.split(' ').collect();
                let text: Vec<_> = (0..rng.usize(1..120)).map(|_| words[rng.usize(..words.len())]).collect();
                synthetic::steps_in(language, &format!("x {}", text.join(joint).replace("...", " ... ")))
            };
            let turns = synthetic::in_turn((0..6).map(turn));
            let blocks: Vec<_> = turns.iter().flat_map(|turn| divided(turn, 50)).collect();
            std::fs::write(desk.path(name), name).unwrap();
            desk.take(name, &blocks, &Labels::default());
            desk.archive.extend_index().unwrap();
            recordings.push(blocks);
        }
        let mut options = SearchOptions::default();
        options.matching.min_score = [0.35, 0.0, 0.05][seed as usize % 3];
        for term in terms.split(' ') {
            let terms = Terms::new(&[term.parse().unwrap()], options.matching.clone()).unwrap();
            let expected: Vec<_> =
                recordings.iter().flat_map(|blocks| Spotter::spot_all(&terms, blocks)).collect();
            let found: Vec<_> =
                search(&desk.archive, term, &options).into_iter().map(|it| it.unwrap().hit).collect();
            let odd = found.iter().zip(&expected).find(|(found, expected)| found != expected);
            assert!(
                found == expected,
                "seed {seed}, {term}: {} for {}; {odd:?}",
                found.len(),
                expected.len()
            );
            compared += expected.len();
        }
    }
    assert!(compared > 1500, "only {compared} hits were compared");
}

#[test]
fn a_search_reads_only_the_lattices_that_may_have_hits() {
    let desk = Desk::new();
    desk.add("a", "the budget passed");
    let only_first = desk.files("lattices", ".lattice");
    desk.add("b", "heavy rain tonight");
    desk.archive.extend_index().unwrap();
    std::fs::remove_file(&only_first[0]).unwrap();
    assert_eq!(desk.find("rain"), "b:rain");
}

/// Half a minute before midnight in Tokyo, with "rain" on both sides of it; the same hour in London; and two more.
fn around_midnight() -> Desk {
    let desk = Desk::new();
    desk.add("undated", "rain whenever");
    desk.add_with(
        "nhk",
        &format!("rain {} rains", "... ".repeat(20)),
        &aired("NHK", "2021-03-04 23:59:30", "Asia/Tokyo"),
    );
    desk.add_with("bbc", "more rain", &aired("BBC", "2021-03-04 15:00", "Europe/London"));
    desk.add_with("dated", "rain that day", &aired("bbc", "2021-03-05", "Europe/London"));
    desk.archive.extend_index().unwrap();
    desk
}

#[test]
fn stations_and_periods_choose_hits_by_when_they_were_spoken() {
    let cases = [
        // (station, since, until, zone, hits)
        ("", "", "", "", "nhk:rain bbc:rain nhk:rains dated:rain undated:rain"),
        (" bBc", "", "", "", "bbc:rain dated:rain"),
        ("", "2021-03-05", "", "", "nhk:rains dated:rain"),
        ("", "", "2021-03-04", "", "nhk:rain bbc:rain"),
        ("", "", "2021-03-04", "UTC", "nhk:rain bbc:rain nhk:rains"),
        ("", "2021-03-05", "2021-03-05", "Asia/Tokyo", "bbc:rain nhk:rains dated:rain"),
        ("", "2021-03-04T15:00:10Z", "2021-03-05 12:00", "", "nhk:rains dated:rain"),
        ("", "24h", "", "", ""),
    ];
    let desk = around_midnight();
    for (station, since, until, zone, expected) in cases {
        let mut options = SearchOptions::default();
        let selection = &mut options.selection;
        selection.stations.extend(Some(station.to_owned()).filter(|name| !name.is_empty()));
        (selection.since, selection.until, selection.timezone) =
            (since.parse().ok(), until.parse().ok(), parse_zone(zone).ok());
        let is_period = selection.since.is_some() || selection.until.is_some();
        assert_eq!(desk.archive.scope(selection).unwrap().undated, usize::from(is_period));
        assert_eq!(
            shown(search(&desk.archive, "rain", &options)),
            expected,
            "{station:?} {since:?} {until:?} {zone:?}"
        );
    }
}

#[test]
fn counts_stand_beside_the_time_listened() {
    let desk = around_midnight();
    let count = |term: &str, grouping| {
        let search = desk
            .archive
            .search([Query::parse(term, &Default::default()).unwrap()], &SearchOptions::default())
            .unwrap();
        let (tally, _) = search.tally(grouping);
        tally
            .counts()
            .map(|count| (count.mentions, count.recordings, count.listened.millis() / 1000))
            .collect::<Vec<_>>()
    };
    assert_eq!(count("rain", Grouping::Day), [(2, 2, 31), (2, 2, 32), (1, 1, 1)]);
    assert_eq!(count("rain", Grouping::Station), [(2, 2, 2), (2, 1, 61), (1, 1, 1)]);
    assert_eq!(count("more", Grouping::Recording), [(0, 1, 61), (1, 1, 1), (0, 1, 1), (0, 1, 1)]);
    desk.files("lattices", ".lattice").into_iter().for_each(|lattice| std::fs::write(lattice, "").unwrap());
    assert_eq!(
        count("rain", Grouping::Station),
        [(0, 0, 0); 3],
        "what could not be read was not listened to"
    );
}

#[test]
fn pages_join_into_the_whole_search_and_lack_only_wrong_hits() {
    let (desk, mut rng) = (Desk::new(), fastrand::Rng::with_seed(1));
    for (number, time) in
        ["2021-03-04 18:00", "2021-03-04 18:00", "2021-03-04", "2021-03-04 18:00:20", ""].iter().enumerate()
    {
        let ((text, blocks), name) = (random_recording(&mut rng), number.to_string());
        std::fs::write(desk.path(&name), text).unwrap();
        desk.take(
            &name,
            &blocks,
            &if time.is_empty() { Labels::default() } else { aired(&name, time, "UTC") },
        );
    }
    desk.archive.extend_index().unwrap();
    let found = |query, options: &SearchOptions| -> Vec<_> {
        let found = search(&desk.archive, query, options).into_iter().map(Result::unwrap);
        found.map(|it| (it.recording.id.clone(), it.hit, it.cursor)).collect()
    };
    for (query, order) in
        ["rain", "mayor OR healthcare", "ha ha"].into_iter().zip([Order::Time, Order::Newest, Order::Score])
    {
        let mut options = SearchOptions::default();
        options.order = order;
        let mut whole = found(query, &options);
        let (id, hit, _) = whole.remove(rng.usize(..whole.len()));
        desk.archive.mark(&id, &hit.query, hit.span, Some(Mark::Wrong)).unwrap();
        let mut paged = Vec::new();
        while paged.len() < whole.len() {
            options.limit = Some(rng.usize(1..9));
            paged.extend(found(query, &options));
            options.after = paged.last().map(|(.., cursor)| cursor.to_string().parse().unwrap());
        }
        assert!(paged == whole && whole.len() > 20 && found(query, &options).is_empty(), "{query}");
    }
}

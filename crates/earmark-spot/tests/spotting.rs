//! The spotter on made-up lattices, both CTC-like and Whisper-like.

use earmark_audio::Span;
use earmark_lattice::{Block, Coverage, WordReader, synthetic};
use earmark_spot::{Explainer, Forms, Hit, SpotOptions, Spotter, Terms, Verdict};

fn terms(term: &str, adjust: impl Fn(&mut SpotOptions)) -> Terms {
    let mut options = SpotOptions::default();
    adjust(&mut options);
    Terms::new(&[term.parse().unwrap()], options).unwrap()
}

/// Each case is a term, the words heard, and those of them that it hits, joined by `/`.
fn check(adjust: impl Fn(&mut SpotOptions), cases: &[(&str, &str, &str)]) {
    let mut failures = Vec::new();
    for &(term, text, expected) in cases {
        for block in [synthetic::frames(text), synthetic::steps(text)] {
            let hits = Spotter::spot_all(&terms(term, &adjust), [&block]);
            if hits.iter().map(|hit| hit.heard.as_str()).collect::<Vec<_>>().join("/") != expected {
                let found: Vec<_> = hits.iter().map(|hit| (&hit.heard, hit.score)).collect();
                failures
                    .push(format!("{term:?} in {text:?} ({:?}) hit {found:?}", block.vocabulary.slot_kind));
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn a_term_matches_whole_words_in_any_case() {
    check(
        |_| (),
        &[
            ("rain", "rain in the north", "rain"),
            ("rain", "the train to ukraine", ""),
            ("BUDGET", "The Budget, at last", "Budget,"),
            ("bank rate", "the bank will rate it", ""),
            ("bank rate", "the bank ... rate it", ""),
            ("health care", "healthcare and health care", "healthcare/health care"),
            ("healthcare", "on health care", "health care"),
            ("Trump", "trump trump and trump", "trump/trump/trump"),
            ("were", "we're told they were late", "were"),
            ("the", "in the end", "the"),
            ("O'Brien", "said obrien", "obrien"),
            ("Beyonce", "said Beyoncé", "Beyoncé"),
            ("Beyoncé", "said beyonce", "beyonce"),
            ("Zelenskyy (Ukraine)", "said zelenskyy today", "zelenskyy"),
            ("Labour party", "the labor party", "labor party"),
            (
                "to be or not to be that is the question",
                "so to be or not to be that is the question here",
                "to be or not to be that is the question",
            ),
        ],
    );
}

#[test]
fn forms_choose_the_endings_that_count() {
    let text = "the mayor and the mayor's aide met two mayors";
    check(
        |_| (),
        &[
            ("mayor", text, "mayor/mayor's/mayors"),
            ("city", "cities", "cities"),
            ("vote", "they voted", ""),
            ("new", "the news", ""),
        ],
    );
    check(
        |options| options.forms = Forms::None,
        &[("mayor", text, "mayor/mayor's"), ("Rohingya", "the rohingyas", "")],
    );
    check(
        |options| options.forms = Forms::All,
        &[
            ("votes", "a vote for voting", "vote/voting"),
            ("strike", "they struck", "struck"),
            ("Britain's", "in britain", "britain"),
        ],
    );
}

#[test]
fn numbers_and_initials_match_as_they_are_said() {
    check(
        |_| (),
        &[
            ("COVID-19", "with covid nineteen today", "covid nineteen"),
            ("covid nineteen", "with COVID-19 today", "COVID-19"),
            ("$5 million", "about five million dollars more", "five million dollars"),
            ("$5 million", "about sixty five million dollars", ""),
            ("million", "about five million dollars", "million"),
            ("2020", "in twenty twenty one", ""),
            ("2021", "in two thousand and twenty one", "two thousand and twenty one"),
            ("2015", "in twenty fifty", ""),
            ("$5 million", "one hundred and five million dollars", ""),
            ("$1 million", "half a million dollars", ""),
            ("2020 (year)", "in twenty twenty one", ""),
            ("2000", "in two thousand and eight", ""),
            ("rose by 2", "it rose by two point five", ""),
            ("84", "in nineteen eighty four", ""),
            ("2020", "in twenty twenty twenty people died", "twenty twenty"),
            ("COVID-19", "with covid nineteen twenty people died", "covid nineteen"),
            ("Six Nations", "the twenty twenty six nations", "six nations"),
            ("Betts", "the band b t s", ""),
            ("U.N.", "the u n and the un", "u n/un"),
            ("FBI", "the f b i and the fbi", "f b i/fbi"),
            ("fbi", "the f b i said", "f b i"),
            ("NATO", "joined nato", "nato"),
            ("WHO", "people who said", ""),
            ("WHO", "and the who said", "who"),
            ("WHO", "a w h o team", "w h o"),
            ("US", "join us as always", ""),
            ("US", "former u s president", "u s"),
            ("US", "former u[s|-s:0.2] president", "us"),
            ("us", "former u s president", ""),
        ],
    );
}

#[test]
fn names_are_found_by_sound_unless_exact() {
    let cases = [
        ("Zelenskyy", "president zelen[sk|sc:0.3]y said", "zelensky"),
        ("Nkengasong", "john [en|in:0.4]keng[i|e:0.4]song said", "enkengisong"),
        ("Rebekah", "said reb[e|i:0.1]cca today", "rebecca"),
        ("Khashoggi", "jamal [ka|ko:0.4]sho[g|j:0.3]i was", "kashogi"),
    ];
    check(|_| (), &cases);
    check(|options| options.exact = true, &cases.map(|(term, text, _)| (term, text, "")));
    check(|_| (), &[("Zelenskyy", "the landscape of the sky", "")]);
}

#[test]
fn a_full_name_is_matched_whole_though_one_word_is_garbled() {
    let every_candidate = |options: &mut SpotOptions| options.min_score = 0.0;
    check(every_candidate, &[("Xi Jinping", "met [z|s:0.4]xi jinping in", "zxi jinping")]);
}

#[test]
fn the_lattice_keeps_what_the_transcript_loses() {
    check(|options| options.exact = true, &[("Desch", "said [da|de:0.45]sch today", "dasch")]);
    // A CTC model that is torn between spellings writes nothing at all.
    let mut block = synthetic::frames("i'm susan [x|sh:0.2][x|and:0.2] reporting");
    for slot in block.slots.iter_mut().filter(|slot| slot.choices.len() > 1) {
        slot.choices[0].token = 0;
    }
    assert_eq!(WordReader::read_all([&block]).len(), 3);
    assert_eq!(Spotter::spot_all(&terms("Shand", |_| ()), [&block])[0].heard, "shand");
}

#[test]
fn aliases_report_under_their_label() {
    let terms =
        Terms::parse(["WHO = World Health Organization", "Siobhan = shivawn", "東京 = Tokyo"]).unwrap();
    let hits =
        Spotter::spot_all(&terms, [&synthetic::frames("shivawn of the world health organization in tokyo")]);
    assert_eq!(hits.iter().map(|hit| &*hit.query).collect::<Vec<_>>(), ["Siobhan", "WHO", "東京"]);
    assert_eq!(hits[1].context(), "shivawn of the world health organization in tokyo");
}

#[test]
fn one_mention_is_one_hit_however_many_aliases_fit_it() {
    let long = "united nations high commissioner for refugees and human rights office today";
    let terms = Terms::parse([format!("UN = United Nations | {long} | Nations")]).unwrap();
    assert_eq!(Spotter::spot_all(&terms, [&synthetic::frames(&format!("the {long} said"))]).len(), 1);
}

#[test]
fn an_alias_never_lowers_a_score() {
    let score = |term| {
        Spotter::spot_all(
            &terms(term, |options| options.min_score = 0.0),
            [&synthetic::frames("in k[i|y:0.4]ev today")],
        )[0]
        .score
    };
    assert!(score("Kyiv = Kiev | Keev") >= score("Kyiv").max(score("Kiev")));
}

#[test]
fn short_terms_are_flagged() {
    assert_eq!(Terms::parse(["go", "rain", "UN", "Kyiv = in"]).unwrap().too_short(), ["go", "Kyiv"]);
}

#[test]
fn a_phrase_does_not_span_missing_audio() {
    let whole = synthetic::frames("interest rates");
    let [mut before, mut gap, mut after] = [whole.clone(), whole.clone(), whole];
    before.slots.truncate(8);
    after.slots.drain(..8);
    (gap.coverage, gap.slots) = (Coverage::Damaged, Vec::new());
    let terms = terms("interest rates", |_| ());
    assert_eq!(Spotter::spot_all(&terms, [&before, &after]).len(), 1);
    assert_eq!(Spotter::spot_all(&terms, [&before, &gap, &after]).len(), 0);
}

#[test]
fn every_rejection_has_its_reason() {
    let cases = [
        ("mayor", "mayors", Verdict::UnwantedForm),
        ("2020", "twenty twenty one", Verdict::LongerNumber),
        ("2015", "twenty fifty", Verdict::NotInLattice),
        ("rain", "[t|b:0.4]rain", Verdict::LowScore),
        ("Zelenskyy", "tomorrow", Verdict::TooFar),
    ];
    for (term, text, verdict) in cases {
        let mut explainer = Explainer::new(&terms(term, |options| options.forms = Forms::None));
        let attempts = [explainer.push(Some(&synthetic::frames(text))), explainer.push(None)].concat();
        assert_eq!(attempts[0].verdict, verdict, "{term:?} in {text:?}");
    }
}

const WORDS: [&str; 12] = [
    "the",
    "rain",
    "tr[ai|a:0.3]n",
    "interest",
    "rates",
    "zelen[s|z:0.4]ky",
    "...",
    "twenty",
    "one",
    "u",
    "s",
    "[|mayor:0.2]s",
];
const TERMS: [&str; 7] = ["rain", "train", "interest rates", "Zelenskyy", "2021", "US", "mayor"];

fn random_lattice(rng: &mut fastrand::Rng) -> Block {
    let text = (0..rng.usize(0..250)).map(|_| WORDS[rng.usize(..WORDS.len())]).collect::<Vec<_>>().join(" ");
    if rng.bool() { synthetic::frames(&text) } else { synthetic::steps(&text) }
}

#[test]
fn hits_do_not_depend_on_blocks_or_other_terms() {
    let together = Terms::parse(TERMS).unwrap();
    let mut total = 0;
    for seed in 0..40 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let whole = random_lattice(&mut rng);
        let expected = Spotter::spot_all(&together, [&whole]);
        total += expected.len();

        let piece = |slots: &[earmark_lattice::Slot]| Block {
            span: Span::new(slots[0].span.start, slots[slots.len() - 1].span.end),
            slots: slots.to_vec(),
            ..whole.clone()
        };
        let pieces: Vec<_> = whole.slots.chunks(rng.usize(1..40)).map(piece).collect();
        assert!(Spotter::spot_all(&together, &pieces) == expected, "seed {seed}");

        for term in TERMS {
            let own: Vec<Hit> = expected.iter().filter(|hit| &*hit.query == term).cloned().collect();
            assert!(Spotter::spot_all(&terms(term, |_| ()), [&whole]) == own, "seed {seed}, {term}");
            assert!(
                own.windows(2).all(|pair| pair[0].span.middle() < pair[1].span.start),
                "seed {seed}, {term} doubled"
            );
        }
    }
    assert!(total > 500, "only {total} hits were compared");
}

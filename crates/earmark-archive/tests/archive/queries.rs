//! Operators, and what a malformed query is told.

use earmark_spot::{Aliases, Query};

use crate::Desk;

#[test]
fn operators_choose_among_the_hits_of_their_terms() {
    let desk = Desk::new();
    desk.add("a", "apple pie ... ... ... ... apple shares");
    desk.add("b", "the central bank said apple");
    desk.add("c", "pie and mash at the bank");
    let cases = [
        ("central bank", "b:central bank"),
        ("apple AND pie", "a:apple a:pie a:apple"),
        ("mash OR shares", "a:shares c:mash"),
        ("apple NOT pie", "b:apple"),
        ("apple AND NOT pie", "b:apple"),
        ("apple NEAR/5s pie", "a:apple a:pie"),
        ("shares near/1m pie", "a:pie a:shares"),
        ("apple NOT NEAR/5s pie", "a:apple b:apple"),
        ("apple NEAR/5s apple", ""),
        ("mash OR apple AND bank", "b:bank b:apple c:mash"),
        ("(mash OR apple) AND bank", "b:bank b:apple c:mash c:bank"),
        ("pie NOT (apple NEAR/1s shares)", "c:pie"),
        ("bank NOT central NOT mash", ""),
        ("\"pie AND mash\"", "c:pie and mash"),
        ("mash OR mash", "c:mash"),
    ];
    for is_indexed in [false, true] {
        for (query, expected) in cases {
            assert_eq!(desk.find(query), expected, "{query}, indexed: {is_indexed}");
        }
        assert_eq!(desk.find("bank OR central bank").matches("bank").count(), 2, "one mention is one hit");
        desk.archive.extend_index().unwrap();
    }
}

#[test]
fn a_malformed_query_is_pointed_at() {
    let cases = [
        // (query, where the marks are, part of the message)
        ("apple AND", "         ^", "a term is missing"),
        ("OR pie", "^^", "a term is missing before"),
        ("NOT pie", "^^^", "NOT needs a term before"),
        ("é AND (b OR c", "      ^", "never closed"),
        ("a OR b)", "      ^", "closes nothing"),
        ("a OR ()", "      ^", "a term is missing"),
        ("a OR \"b c", "     ^", "never closed"),
        ("\"a\" \"b\"", "    ^^^", "put AND, OR"),
        ("a NEAR b", "  ^^^^", "NEAR/30s"),
        ("a NEAR/30 b", "  ^^^^^^^", "with its unit"),
        ("a && b", "  ^^", "written AND"),
        ("station:BBC a", "^^^^^^^^^^^", "choose the station"),
        ("apple -pie", "      ^^^^", "write NOT"),
        ("a OR Ukrain*", "     ^^^^^^^", "no wildcards"),
        ("", "^", "a term is missing"),
    ];
    for (query, marks, message) in cases {
        let error = Query::parse(query, &Aliases::default()).unwrap_err().to_string();
        assert!(
            error.contains(message) && error.ends_with(&format!("\n  {query}\n  {marks}")),
            "{query:?} gave\n{error}"
        );
    }
}

#[test]
fn no_query_panics_and_limits_are_refused() {
    let parts =
        ["a", "é", "(", ")", "\"", "“", " ", " AND ", " OR ", " NOT ", " NEAR/3s ", "NEAR/", "=", "-", "\n"];
    let (mut rng, mut accepted) = (fastrand::Rng::with_seed(0), 0);
    for _ in 0..5000 {
        let query: String = (0..rng.usize(..10)).map(|_| parts[rng.usize(..parts.len())]).collect();
        accepted += usize::from(Query::parse(&query, &Aliases::default()).is_ok());
    }
    assert!(accepted > 100);
    for (query, message) in
        [("(".repeat(5000), "nest at most"), ("a OR ".repeat(5000), "at most 10000 characters")]
    {
        assert!(Query::parse(&query, &Aliases::default()).unwrap_err().to_string().contains(message));
    }
    let desk = Desk::new();
    desk.add("a", "heavy rain");
    assert_eq!(desk.find(&["rain"; 1200].join(" OR ")), "a:rain");
}

//! What a user should know about how well the terms can be found, and what a search leaves out.

use std::collections::BTreeSet;

use earmark_engine::archive::Scope;
use earmark_engine::topics::is_topic;
use earmark_engine::{Language, Terms, Tongue};

use crate::output::counted;

const MOST_TERMS_NAMED: usize = 10;
/// Of stations, or topics.
const MOST_NAMED: usize = 20;

fn named(labels: &[&str]) -> Option<String> {
    let mut named: Vec<_> =
        labels.iter().take(MOST_TERMS_NAMED).map(|label| format!("\"{label}\"")).collect();
    if labels.len() > named.len() {
        named.push(format!("and {} more", labels.len() - named.len()));
    }
    (!named.is_empty()).then(|| named.join(", "))
}

pub fn about_short_terms(terms: &Terms) -> Option<String> {
    let short = named(&terms.too_short())?;
    Some(format!("warning: too short to trust, so expect false hits and misses; a phrase is safer: {short}"))
}

/// "No hits" must not hide that a term could never have matched. `place` is where `language` is spoken.
pub fn about_script(terms: &Terms, language: &Language, place: &str) -> Option<String> {
    let foreign = named(&terms.foreign_to(language.code()))?;
    Some(format!(
        "{language} was heard in {place}, where a term in another script seldom matches; give it an alias in {language}: {foreign}"
    ))
}

pub fn about_scores(terms: &Terms, language: &Language, model: &str) -> Option<String> {
    let calibration = terms.options().calibration(language.code(), model);
    match Tongue::of(language.code()) {
        Tongue::Other => Some(format!("{language} is matched by spelling alone, and its scores are rough")),
        _ if calibration.suits(model) => None,
        _ => Some(format!(
            "warning: scores in {language} are calibrated for {}, and may mean less for {model}",
            calibration.model
        )),
    }
}

/// About `terms`, in what `scope` covers.
pub fn about_terms(terms: &Terms, scope: &Scope) -> Vec<String> {
    let of_script = |(code, count): (&String, &usize)| {
        let place = format!("{count} of {}", counted(scope.recordings, "recording"));
        about_script(terms, &Language::from_code(code), &place)
    };
    let of_scores = scope
        .models
        .iter()
        .filter_map(|(code, model)| about_scores(terms, &Language::from_code(code), model));
    about_short_terms(terms)
        .into_iter()
        .chain(scope.languages.iter().filter_map(of_script))
        .chain(of_scores)
        .collect()
}

/// "No hits" must not hide "did not listen".
pub fn about_scope(scope: &Scope) -> Vec<String> {
    let stations: Vec<_> = scope.stations.iter().take(MOST_NAMED).cloned().collect();
    let others = if stations.is_empty() {
        "none has a station".to_owned()
    } else {
        format!("there are {}", stations.join(", "))
    };
    let unknown = scope
        .unknown_stations
        .iter()
        .map(|station| format!("no recording is from the station {station:?}; {others}"));
    let some = |count: usize, noun: &str, problem: &str, fix: &str| {
        (count > 0).then(|| format!("{problem}: {}; {fix}", counted(count, noun)))
    };
    let rest = [
        some(
            scope.undated,
            "recording",
            "left out, for lack of a broadcast time",
            "`earmark edit` gives one",
        ),
        some(
            scope.superseded,
            "recording",
            "left out, since their files were written over",
            "--superseded takes them in",
        ),
        some(scope.unheard, "file", "could not be heard at all", "`earmark check` says which, and why"),
        (scope.recordings == 0)
            .then(|| "nothing was listened to there: the archive has no such recordings".to_owned()),
        some(scope.partly_heard, "recording", "only partly heard", "`earmark list` says which, and why"),
    ];
    unknown.chain(rest.into_iter().flatten()).collect()
}

/// About recordings that have no stories, and so are `treated` otherwise.
pub fn about_undivided(count: usize, treated: &str) -> Option<String> {
    let recordings = counted(count, "recording");
    (count > 0).then(|| {
        format!(
            "not divided into stories, and so {treated}: {recordings}; `earmark stories --redo` divides them"
        )
    })
}

/// About each `typed` topic that is none of those that are `known`.
pub fn about_topics(typed: &[String], known: &BTreeSet<String>) -> Vec<String> {
    let names: Vec<_> = known.iter().take(MOST_NAMED).cloned().collect();
    let others = if names.is_empty() {
        "none has a topic".to_owned()
    } else {
        format!("there are {}", names.join(", "))
    };
    let unknown = typed.iter().filter(|typed| known.iter().all(|topic| !is_topic(typed, topic)));
    unknown.map(|typed| format!("no story there has the topic {typed:?}; {others}")).collect()
}

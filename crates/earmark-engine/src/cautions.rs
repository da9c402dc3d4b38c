//! What a user should know about how well the terms can be found, and what a search leaves out.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use earmark_archive::{Archive, Outage, Scope, SearchOptions, Selection, Within};
use earmark_spot::{Query, Terms, Tongue};
use earmark_topics::{TopicModel, is_topic};

use crate::{Error, Language};

const MOST_TERMS_NAMED: usize = 10;
/// Of stations, or topics.
const MOST_NAMED: usize = 20;

/// "1 recording", "2 stories".
pub fn counted(count: usize, noun: &str) -> String {
    match noun.strip_suffix('y') {
        _ if count == 1 => format!("1 {noun}"),
        Some(stem) => format!("{count} {stem}ies"),
        None => format!("{count} {noun}s"),
    }
}

fn named(labels: &[&str]) -> Option<String> {
    let mut named: Vec<_> =
        labels.iter().take(MOST_TERMS_NAMED).map(|label| format!("\"{label}\"")).collect();
    if labels.len() > named.len() {
        named.push(format!("and {} more", labels.len() - named.len()));
    }
    (!named.is_empty()).then(|| named.join(", "))
}

/// About terms that are too short to trust.
pub fn about_short_terms(terms: &Terms) -> Option<String> {
    let short = named(&terms.too_short())?;
    Some(format!("warning: too short to trust, so expect false hits and misses; a phrase is safer: {short}"))
}

/// About a typed `query` that may have been meant as several terms.
pub fn about_phrase(query: &Query) -> Option<String> {
    let caution = "this is searched as one phrase; to join terms, write AND, OR or NOT in capitals";
    query.looks_like_several().then(|| caution.to_owned())
}

/// "No hits" must not hide that a term could never have matched. `place` is where `language` is spoken.
pub fn about_script(terms: &Terms, language: &Language, place: &str) -> Option<String> {
    let foreign = named(&terms.foreign_to(language.code()))?;
    Some(format!(
        "{language} was heard in {place}, where a term in another script seldom matches; give it an alias in {language}: {foreign}"
    ))
}

/// About scores that were not calibrated for `model` in `language`.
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
fn about_terms(terms: &Terms, scope: &Scope) -> Vec<String> {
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
    unknown.chain(rest.into_iter().flatten()).chain(about_outages(&scope.outages)).collect()
}

/// `length` in the largest unit of which it has two.
pub fn roughly(length: Duration) -> String {
    match length.as_secs_f64() {
        seconds @ ..120.0 => format!("{:.0} s", seconds.ceil()),
        seconds @ ..7200.0 => format!("{:.0} min", seconds / 60.0),
        seconds @ ..172_800.0 => format!("{:.1} hours", seconds / 3600.0),
        seconds => format!("{:.1} days", seconds / 86_400.0),
    }
}

fn about_outages(outages: &[Outage]) -> Option<String> {
    let mut stations = BTreeMap::<_, BTreeMap<_, Duration>>::new();
    for outage in outages {
        *stations.entry(&outage.station).or_default().entry(outage.cause).or_default() += outage.length();
    }
    let mut parts = Vec::new();
    for (station, causes) in stations.iter().take(MOST_NAMED) {
        let causes: Vec<_> =
            causes.iter().map(|(cause, length)| format!("{} {}", cause.words(), roughly(*length))).collect();
        parts.push(format!("{station} ({})", causes.join(", ")));
    }
    parts.extend((stations.len() > MOST_NAMED).then(|| counted(stations.len() - MOST_NAMED, "other")));
    (!parts.is_empty()).then(|| {
        format!("not listening for some of that time: {}; `earmark outages` says when", parts.join(", "))
    })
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

/// Refuses a `typed` topic that is neither built in nor `known`: a slip would look like "no hits".
pub fn check_topics(typed: &[String], known: impl IntoIterator<Item = String>) -> Result<(), Error> {
    let known: BTreeSet<_> = known.into_iter().collect();
    let built_in = TopicModel::default();
    let is_unknown =
        |typed: &&String| known.iter().chain(built_in.topics()).all(|topic| !is_topic(typed, topic));
    let Some(unknown) = typed.iter().find(is_unknown) else { return Ok(()) };
    let names: Vec<_> = known
        .iter()
        .chain(built_in.topics().iter().filter(|_| known.is_empty()))
        .take(MOST_NAMED)
        .cloned()
        .collect();
    Err(Error::usage(format!("no story has the topic {unknown:?}; there are {}", names.join(", "))))
}

/// All that bears on a search for `queries`, or for the stories that have them if it `gives_stories`.
/// `scope` is that of its selection.
pub fn about_search(
    archive: &Archive,
    scope: &Scope,
    queries: &[Query],
    options: &SearchOptions,
    gives_stories: bool,
) -> Result<Vec<String>, Error> {
    let keywords: Vec<_> = queries.iter().flat_map(Query::keywords).cloned().collect();
    let terms = Terms::new(&keywords, options.matching.clone())?;
    let mut cautions = [about_terms(&terms, scope), about_scope(scope)].concat();
    let spans_stories = options.within == Within::Story && queries.iter().any(Query::spans_stories);
    if gives_stories || spans_stories || !options.topics.is_empty() {
        let treated = if options.topics.is_empty() { "taken as one story each" } else { "left out" };
        cautions.extend(about_undivided(archive.story_scope(&options.selection)?.undivided, treated));
    }
    if !options.topics.is_empty() {
        let known = archive.story_scope(&Selection::default())?.topics;
        let absent = options.topics.iter().filter(|typed| known.iter().all(|topic| !is_topic(typed, topic)));
        cautions.extend(absent.map(|typed| format!("no story in the archive has the topic {typed:?}")));
        check_topics(&options.topics, known)?;
    }
    Ok(cautions)
}

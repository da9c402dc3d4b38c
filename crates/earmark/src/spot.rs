//! `earmark spot`.

use std::path::Path;

use anyhow::Result;
use earmark_engine::{Event, HitRecord, Keyword, Terms, read_keyword_file};

use crate::Outcome;
use crate::arguments::Spot;
use crate::output::{in_context, printable, tell};
use crate::session::Session;

const MOST_SHORT_TERMS_NAMED: usize = 10;
/// Longer terms push their line's context out of the column instead of widening every line.
const WIDEST_TERM_COLUMN: usize = 24;

pub fn run(arguments: Spot) -> Result<Outcome> {
    let mut keywords: Vec<Keyword> =
        arguments.keywords.iter().map(|text| text.parse()).collect::<Result<_, _>>()?;
    for keyword in keywords.iter().filter(|keyword| keyword.looks_like_a_list()) {
        tell(format!(
            "{:?} is searched as one phrase; for several terms, give each its own -k",
            keyword.label()
        ));
    }
    for name in arguments.keywords.iter().filter(|text| text.contains('.') && Path::new(text).is_file()) {
        tell(format!("{name:?} is searched as a term; to read terms from that file, use -f"));
    }
    for file in &arguments.files {
        keywords.extend(read_keyword_file(file)?);
    }
    let terms = Terms::new(&keywords, arguments.matching.options(&arguments.listening)?)?;
    warn_of_short_terms(&terms);
    let width = keywords
        .iter()
        .map(|keyword| keyword.label().chars().count())
        .max()
        .unwrap_or(0)
        .min(WIDEST_TERM_COLUMN);

    let (mut session, input) = Session::start(&arguments.sources, &arguments.listening)?;
    session.print(arguments.format.header::<HitRecord>())?;
    let mut hits = 0;
    for event in session.engine.spot(input, &terms) {
        let Some(Event::Found(recording, hit)) = session.follow(event)? else { continue };
        session.print(arguments.format.line(&HitRecord::new(&recording, &hit)).unwrap_or_else(|| {
            let (name, term) = (printable(&recording.source), printable(&hit.query));
            format!("{name}  {}  {:.2}  {term:width$}  {}", hit.span.start, hit.score, in_context(&hit))
        }))?;
        hits += 1;
        if arguments.limit.is_some_and(|limit| hits == limit.get()) {
            break;
        }
    }
    Ok(session.end(if hits > 0 { Outcome::Done } else { Outcome::NoHits }))
}

fn warn_of_short_terms(terms: &Terms) {
    let short = terms.too_short();
    let mut named: Vec<_> =
        short.iter().take(MOST_SHORT_TERMS_NAMED).map(|label| format!("{label:?}")).collect();
    if short.len() > named.len() {
        named.push(format!("and {} more", short.len() - named.len()));
    }
    if !named.is_empty() {
        tell(format!(
            "warning: too short to trust, so expect false hits and misses; a phrase is safer: {}",
            named.join(", ")
        ));
    }
}

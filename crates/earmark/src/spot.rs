//! `earmark spot`, and `search --method hmm`, which reads the media as `spot` does.

use anyhow::{Context, Result, ensure};
use earmark_engine::{
    Aliases, Archive, Error, Event, Hit, HitRecord, Keyword, MatchOptions, Recording, Selection, SpokenTerms,
    Terms,
};

use crate::arguments::{HitOutput, Listening, Location, Search, SearchOrder, Spot, TermList};
use crate::hits::{HitPrinter, Shown};
use crate::output::tell;
use crate::session::Session;
use crate::{Outcome, cautions};

pub fn run(arguments: Spot, location: &Location) -> Result<Outcome> {
    let (archive, aliases) = arguments.recall.open(location)?;
    let start = || Session::start(&arguments.sources, &arguments.listening, archive.as_ref());
    let is_wanted =
        |recording: &Recording, hit: &Hit| !(arguments.no_repeats && recording.is_repeat(hit.span));
    if let Some(options) = arguments.acoustic.options(arguments.matching.min_score)? {
        let archive = archive
            .as_ref()
            .context("--method hmm finds keywords that `earmark enrol` has kept in an archive")?;
        let ((keywords, terms), (mut session, input)) =
            (spoken_terms(archive, &[], &arguments.terms, options)?, start());
        session.expects_words = false;
        return print_hits(
            session.engine.spot_spoken(input, &terms),
            session,
            (&arguments.output, &arguments.terms, &keywords),
            is_wanted,
        );
    }
    let keywords = arguments.terms.read(&aliases)?;
    let (terms, (mut session, input)) = (Terms::new(&keywords, arguments.matching.options()?)?, start());
    session.seek(&terms);
    print_hits(
        session.engine.spot(input, &terms),
        session,
        (&arguments.output, &arguments.terms, &keywords),
        is_wanted,
    )
}

pub fn search_by_hmm(
    Search { stories, count_by, output, sought, hear_music, .. }: &Search,
    options: MatchOptions,
    location: &Location,
) -> Result<Outcome> {
    ensure!(
        !stories
            && count_by.is_none()
            && sought.topics.topics.is_empty()
            && matches!(sought.order, SearchOrder::Time),
        "--method hmm gives hits in time order, and takes none of --stories, --count-by, --topic and --order"
    );
    let (archive, selection): (_, Selection) = (location.open()?, sought.choosing.selection()?);
    let (keywords, terms) = spoken_terms(&archive, &sought.query, &sought.terms, options)?;
    cautions::about_scope(&archive.scope(&selection)?).iter().for_each(tell);
    let mut flags = Listening::default();
    (flags.model.threads, flags.hear_music) = (sought.threads.threads, *hear_music);
    let (mut session, input) =
        Session::start(archive.recordings(&selection)?.iter().map(|it| &it.id), &flags, Some(&archive));
    session.expects_words = false;
    let is_wanted = |recording: &Recording, hit: &Hit| {
        let chosen = recording.archived.as_ref().and_then(|archived| selection.span_of(archived));
        chosen.is_some_and(|span| span.holds(hit.span.start))
            && !(sought.no_repeats && recording.is_repeat(hit.span))
    };
    print_hits(
        session.engine.spot_spoken(input, &terms),
        session,
        (output, &sought.terms, &keywords),
        is_wanted,
    )
}

fn spoken_terms(
    archive: &Archive,
    typed: &[String],
    list: &TermList,
    options: MatchOptions,
) -> Result<(Vec<Keyword>, SpokenTerms)> {
    // Each name stands for itself, so that a list can be read whether or not the recogniser has heard its keywords.
    let mut names = Aliases::default();
    archive.voice_names()?.iter().for_each(|name| names.add(&format!("@{name}"), "voice"));
    let mut keywords = typed
        .iter()
        .filter(|word| *word != "OR")
        .map(|text| names.keyword(text))
        .collect::<Result<Vec<_>, _>>()?;
    keywords.extend(list.read(&names)?);
    let mut voices = Vec::<(String, _)>::new();
    for label in keywords.iter().map(Keyword::label) {
        ensure!(
            label.starts_with('@'),
            "--method hmm finds only keywords that were taught by voice, as @NAME, and {label:?} is not one"
        );
        if voices.iter().all(|(known, _)| known != label) {
            voices.push((label.to_owned(), archive.voice(label)?));
        }
    }
    Ok((keywords, SpokenTerms::new(&voices, options)))
}

fn print_hits(
    events: impl Iterator<Item = Result<Event<Hit>, Error>>,
    mut session: Session,
    (output, list, keywords): (&HitOutput, &TermList, &[Keyword]),
    is_wanted: impl Fn(&Recording, &Hit) -> bool,
) -> Result<Outcome> {
    let mut printer =
        HitPrinter::new(output, list, &Vec::from_iter(keywords.iter().map(Keyword::label)), keywords)?;
    session.print(printer.header())?;
    for event in events {
        let Some(Event::Found(recording, hit)) = session.follow(event)? else { continue };
        if is_wanted(&recording, &hit) {
            let (source, archived, record) =
                (&recording.source, recording.archived.as_ref(), HitRecord::new(&recording, &hit));
            session.print(printer.line(Shown {
                query: &hit.query,
                source,
                archived,
                zone: None,
                hit: &hit,
                record,
            })?)?;
        }
        if output.limit.is_some_and(|limit| printer.count == limit.get()) {
            break;
        }
    }
    let (last, outcome) = printer.finish();
    session.print(last)?;
    Ok(session.end(outcome))
}

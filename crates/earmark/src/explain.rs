//! `earmark explain`.

use anyhow::{Result, bail};
use earmark_engine::{
    Attempt, AttemptRecord, Coverage, Event, Explanation, Focus, Recording, Terms, Tongue, Verdict, Word,
};

use crate::Outcome;
use crate::arguments::{Explain, Location};
use crate::output::{Format, in_context, printable};
use crate::session::Session;

const MOST_FORMS_SHOWN: usize = 12;

pub fn run(arguments: Explain, location: &Location) -> Result<Outcome> {
    let (archive, aliases) = arguments.recall.open(location)?;
    let options = arguments.matching.options()?;
    let terms = Terms::new(&[aliases.keyword(&arguments.term)?], options)?;
    let focus = arguments.at.map_or(Focus::NearestMisses(arguments.limit.get()), Focus::At);
    let (mut session, input) = Session::start([&arguments.source], &arguments.listening, archive.as_ref());
    session.seek(&terms);
    session.print(arguments.format.header::<AttemptRecord>())?;
    if arguments.format == Format::Text {
        let forms = terms.forms();
        let more = if forms.len() > MOST_FORMS_SHOWN { ", …" } else { "" };
        session
            .print(format!("Searched as: {}{more}", forms[..forms.len().min(MOST_FORMS_SHOWN)].join(", ")))?;
    }
    let mut past_the_end = None;
    for event in session.engine.explain(input, &terms, focus) {
        let Some(Event::Found(recording, explanation)) = session.follow(event)? else { continue };
        if let Some(time) = arguments.at.filter(|&time| time > explanation.end) {
            past_the_end = Some(format!(
                "{}: --at {time} is past the end of its audio, {}",
                recording.source, explanation.end
            ));
        } else if arguments.format == Format::Text {
            session.print(describe(&recording, &explanation, focus, terms.options().min_score).join("\n"))?;
        } else {
            for attempt in &explanation.attempts {
                session.print(arguments.format.line(&AttemptRecord::new(&recording, attempt)))?;
            }
        }
    }
    if let Some(problem) = past_the_end {
        bail!(problem);
    }
    Ok(session.end(Outcome::Done))
}

fn describe(recording: &Recording, explanation: &Explanation, focus: Focus, min_score: f32) -> Vec<String> {
    let (name, hits) = (printable(&recording.source), explanation.hits);
    let hits = if hits == 1 { "1 hit".to_owned() } else { format!("{hits} hits") };
    let words = printable(Word::join(&explanation.words));
    let mut lines = match focus {
        Focus::At(time) if words.is_empty() => {
            vec![format!("{name} around {time}: {hits}. No words were heard.")]
        }
        Focus::At(time) => vec![format!("{name} around {time}: {hits}. Heard: {words}")],
        Focus::NearestMisses(_) if explanation.attempts.is_empty() => {
            vec![format!("{name}: {hits}. No other words were heard.")]
        }
        Focus::NearestMisses(_) => vec![format!("{name}: {hits}. Apart from hits, the nearest places are:")],
    };
    for (span, coverage) in &explanation.unheard {
        let reason = match coverage {
            Coverage::Skipped => "it is silent",
            Coverage::Music => "it was skipped as music; --hear-music listens to it",
            Coverage::Noise => "it was skipped as noise; --hear-music listens to it",
            _ => "its audio is missing",
        };
        lines.push(format!("  {span} was not heard: {reason}"));
    }
    for attempt @ Attempt { hit, .. } in &explanation.attempts {
        let evidence = &hit.evidence;
        let lattice = match evidence.is_in_lattice() {
            true => format!("the lattice gives its spelling {:.2}%", 100.0 * evidence.lattice.exp()),
            false => "its spelling is not in the lattice".to_owned(),
        };
        lines.push(format!("\n  {}  {}", hit.span.start, in_context(hit)));
        lines.push(format!("    {}", verdict(attempt, min_score)));
        lines.push(format!(
            "    against {:?}: {:.1} spelling errors, {:.1} sound errors; {lattice}; the recogniser was {:.0}% sure",
            hit.form,
            evidence.letter_errors,
            evidence.sound_errors,
            100.0 * evidence.confidence
        ));
    }
    if let Some(Attempt { hit, verdict: Verdict::LowScore | Verdict::NotInLattice }) =
        explanation.attempts.first()
    {
        let alias = printable(format!("{} = {}", hit.query, hit.heard.trim_end_matches("'s")));
        let alias = shlex::try_quote(&alias).unwrap_or_default();
        lines.push(format!("\nIf the first is your term, give that spelling as an alias, or save it: earmark alias add {alias}"));
    }
    lines
}

fn verdict(Attempt { hit, verdict }: &Attempt, min_score: f32) -> String {
    match verdict {
        Verdict::Hit => format!("a hit, with score {:.3}", hit.score),
        Verdict::LowScore => format!("missed: its score {:.3} is below --min-score {min_score}", hit.score),
        Verdict::NotInLattice if hit.evidence.other_number => "missed: another number was heard".to_owned(),
        Verdict::NotInLattice if hit.evidence.other_word => {
            "missed: a common word with other kanji was heard; search for the reading, in kana, to find both"
                .to_owned()
        }
        Verdict::NotInLattice if Tongue::of(&hit.language) == Tongue::Other => {
            "missed: this language is matched by spelling alone".to_owned()
        }
        Verdict::NotInLattice => "missed: only its sound matches, and --exact turns that off".to_owned(),
        Verdict::UnwantedForm => "missed: it is a plural, and --forms none leaves those out".to_owned(),
        Verdict::LongerNumber => "missed: it is part of a longer number".to_owned(),
        _ => "missed: too unlike the term to be scored".to_owned(),
    }
}

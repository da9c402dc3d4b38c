//! `earmark list`, `edit`, `remove` and `hold`.

use std::borrow::Borrow;
use std::collections::HashSet;
use std::sync::Arc;

use anyhow::Result;
use earmark_engine::archive::TimeZone;
use earmark_engine::{Archive, Archived, RecordingRecord, Source, Time};

use crate::arguments::{Detail, Edit, Hold, List, Location, Recordings, Remove};
use crate::output::{Format, broadcast, counted, sum_up, tell};
use crate::{Outcome, cautions};

/// Its id, station, time, length, languages, source and state.
pub fn cells(recording: &Archived, zone: Option<&TimeZone>) -> Vec<String> {
    let [station, time] = broadcast(recording, Time::ZERO, zone);
    let state = [
        recording.is_superseded.then_some("superseded"),
        recording.is_growing().then_some("still being heard"),
        (recording.is_tape && !recording.source.is_regular_file()).then_some("its audio is not kept"),
        recording.problem.as_deref(),
    ];
    let state = state.into_iter().flatten().collect::<Vec<_>>().join("; ");
    vec![
        recording.id.clone(),
        station,
        time,
        recording.span().end.to_string(),
        recording.languages().collect::<Vec<_>>().join(" "),
        recording.source.to_string(),
        state,
    ]
}

/// `done` starts each line of text.
fn print(
    recordings: &[impl Borrow<Archived>],
    done: &str,
    zone: Option<&TimeZone>,
    format: Format,
) -> Result<()> {
    let recordings = recordings.iter().map(Borrow::borrow);
    format.print_all(
        recordings,
        |recording| RecordingRecord::new(recording, zone),
        (&[], |recording: &&Archived| [vec![done.to_owned()], cells(recording, zone)].concat()),
    )
}

pub fn list(arguments: List, location: &Location) -> Result<Outcome> {
    let (archive, selection) = (location.open()?, arguments.choosing.selection()?);
    let (mut recordings, mut scope) = (archive.recordings(&selection)?, archive.scope(&selection)?);
    recordings.truncate(arguments.limit.map_or(usize::MAX, usize::from));
    print(&recordings, "", selection.timezone.as_ref(), arguments.printing.format)?;
    // The list itself shows these.
    scope.partly_heard = 0;
    cautions::about_scope(&scope).into_iter().for_each(tell);
    let (count, hours) = (counted(scope.recordings, "recording"), scope.listened.hours());
    sum_up(format!("{count}, {hours:.1} hours, in the archive at {}", archive.path().display()));
    Ok(Outcome::Done)
}

/// Each recording that is named, once; and how the naming went. One bad name does not stop the rest.
fn named(archive: &Archive, recordings: &Recordings) -> (Vec<Arc<Archived>>, Outcome) {
    let (mut found, mut seen, mut outcome) = (Vec::new(), HashSet::new(), Outcome::Done);
    for name in &recordings.names {
        match archive.named(name, recordings.superseded) {
            Ok(named) => {
                found.extend(named.into_iter().filter(|recording| seen.insert(recording.id.clone())))
            }
            Err(error) => {
                tell(error);
                outcome = Outcome::Failed;
            }
        }
    }
    (found, outcome)
}

pub fn edit(arguments: Edit, location: &Location) -> Result<Outcome> {
    let (archive, labels) = (location.open()?, arguments.labelling.labels());
    let (recordings, mut outcome) = named(&archive, &arguments.recordings);
    // The tracks of one file start together.
    labels.validate(
        recordings.iter().map(|it| it.sha256.as_ref().unwrap_or(&it.id)).collect::<HashSet<_>>().len(),
    )?;
    let mut changes = Vec::new();
    for recording in recordings {
        match labels.applied_to(&recording) {
            Ok(mut edited) => {
                edited.station.take_if(|_| arguments.clear.contains(&Detail::Station));
                edited.aired.take_if(|_| arguments.clear.contains(&Detail::Time));
                changes.push(edited);
            }
            Err(error) => {
                tell(error);
                outcome = Outcome::Failed;
            }
        }
    }
    if !arguments.recordings.dry_run {
        archive.edit(&changes)?;
    }
    let done = if arguments.recordings.dry_run { "would become" } else { "edited" };
    print(&changes, done, None, arguments.printing.format)?;
    Ok(outcome)
}

pub fn remove(arguments: Remove, location: &Location) -> Result<Outcome> {
    let archive = location.open()?;
    let (recordings, outcome) = named(&archive, &arguments.recordings);
    if !arguments.recordings.dry_run {
        archive.remove(&recordings)?;
        for upload in
            recordings.iter().filter_map(|it| archive.as_upload(&it.source)).filter(Source::is_regular_file)
        {
            tell(format!(
                "{upload}: this upload is kept, as it may be the only copy; delete it if it is not wanted"
            ));
        }
    }
    let done = if arguments.recordings.dry_run { "would remove" } else { "removed" };
    print(&recordings, done, None, arguments.printing.format)?;
    Ok(outcome)
}

pub fn hold(Hold { names, release, printing }: Hold, location: &Location) -> Result<Outcome> {
    let archive = location.open()?;
    if names.is_empty() {
        return print(&archive.held()?, "", None, printing.format).map(|()| Outcome::Done);
    }
    let (recordings, outcome) = named(&archive, &Recordings { names, superseded: false, dry_run: false });
    archive.hold(&recordings, !release)?;
    print(&recordings, if release { "released" } else { "held" }, None, printing.format)?;
    Ok(outcome)
}

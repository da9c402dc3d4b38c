//! `earmark check` and `backup`.

use std::time::Duration;

use anyhow::Result;
use earmark_engine::Archive;
use earmark_engine::archive::{self, FindingKind, Report};
use indicatif::ProgressBar;
use serde::Serialize;

use crate::arguments::{Backup, Check, Location};
use crate::output::{Format, counted, print, printable};
use crate::{Outcome, use_threads};

#[derive(Default, Serialize)]
struct FindingRecord<'a> {
    finding: Option<FindingKind>,
    recording: Option<String>,
    recording_id: Option<&'a str>,
    message: &'a str,
}

pub fn check(arguments: Check, location: &Location) -> Result<Outcome> {
    use_threads(arguments.threads.threads)?;
    let report =
        while_showing("verifying lattices and rebuilding the index", || Archive::check(location.path()?))?;
    show(&report, "checked", arguments.printing.format)
}

pub fn backup(arguments: Backup, location: &Location) -> Result<Outcome> {
    let report = while_showing("copying and verifying", || location.open()?.backup(&arguments.destination))?;
    show(&report, "copied and checked", arguments.printing.format)
}

fn while_showing(
    message: &'static str,
    work: impl FnOnce() -> Result<Report, archive::Error>,
) -> Result<Report> {
    let spinner = ProgressBar::new_spinner().with_message(message);
    spinner.enable_steady_tick(Duration::from_millis(200));
    let report = work();
    spinner.finish_and_clear();
    Ok(report?)
}

fn show(report: &Report, done: &str, format: Format) -> Result<Outcome> {
    print(format.header::<FindingRecord>())?;
    for finding in &report.findings {
        let recording = finding.recording.as_deref();
        let record = FindingRecord {
            finding: Some(finding.kind),
            recording: recording.map(|recording| recording.source.to_string()),
            recording_id: recording.map(|recording| &*recording.id),
            message: &finding.message,
        };
        print(format.line(&record).unwrap_or_else(|| printable(&finding.message)))?;
    }
    let damaged = report.findings.iter().filter(|finding| finding.kind == FindingKind::Damaged).count();
    let verdict = if damaged == 0 { "all can be searched".to_owned() } else { format!("{damaged} damaged") };
    print(
        (format == Format::Text)
            .then(|| format!("{} {done}: {verdict}", counted(report.recordings, "recording"))),
    )?;
    Ok(if report.is_sound() { Outcome::Done } else { Outcome::Failed })
}

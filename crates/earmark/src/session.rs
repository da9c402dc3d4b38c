//! What every listening command does besides its results: loading the model, showing progress,
//! and telling the user about tracks, gaps and bad files.

use std::ffi::OsStr;
use std::io::{self, Write};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use earmark_engine::{Coverage, Engine, EngineOptions, Error, ErrorKind, Event, Input, LoadEvent, Recording};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::Outcome;
use crate::arguments::Listening;
use crate::output::{printable, tell};

pub struct Session {
    pub engine: Engine,
    /// Hidden unless standard error is a terminal.
    bar: ProgressBar,
    is_track_chosen: bool,
    has_failed: bool,
    /// Whether the current recording has been nothing but silence.
    is_silent: bool,
}

fn restyle(bar: &ProgressBar, template: &str) {
    bar.set_style(ProgressStyle::with_template(template).expect("the template is valid"));
}

impl Session {
    pub fn start(
        sources: impl IntoIterator<Item = impl AsRef<OsStr>>,
        flags: &Listening,
    ) -> Result<(Self, Input)> {
        let bar = ProgressBar::new_spinner()
            .with_message("loading the model")
            .with_finish(ProgressFinish::AndClear);
        bar.enable_steady_tick(Duration::from_millis(200));
        let mut options = EngineOptions::default();
        (options.model, options.threads) = (flags.model.clone(), flags.threads);
        options.observer = Some(Arc::new({
            let bar = bar.clone();
            move |event| show_loading(&bar, event)
        }));
        let engine = Engine::load(&options).inspect_err(|_| bar.finish_and_clear())?;
        let input = flags.track.into_iter().fold(Input::new(sources), Input::track);
        Ok((
            Self { engine, bar, is_track_chosen: flags.track.is_some(), has_failed: false, is_silent: false },
            input,
        ))
    }

    /// Deals with the housekeeping of `event`, and passes it on unless it is a bad recording.
    pub fn follow<T>(&mut self, event: Result<Event<T>, Error>) -> Result<Option<Event<T>>> {
        match &event {
            Err(error) if error.kind() == ErrorKind::Setup => return Err(error.clone().into()),
            Err(error) => {
                (self.has_failed, self.is_silent) = (true, false);
                self.tell(error);
            }
            Ok(Event::Opened(recording)) => {
                self.is_silent = true;
                self.open(recording);
            }
            Ok(Event::Closed(recording)) if self.is_silent => {
                self.tell(format!(
                    "{}: audio track {} is silent throughout",
                    recording.source, recording.info.track
                ));
            }
            Ok(Event::Covered(recording, span, coverage)) => {
                self.is_silent &= *coverage == Coverage::Skipped;
                self.bar.set_position(span.end.millis());
                self.bar.set_prefix(span.end.to_string());
                if *coverage == Coverage::Damaged {
                    self.tell(format!("{}: there is no audio from {span}", recording.source));
                }
            }
            Ok(_) => {}
        }
        Ok(event.ok())
    }

    fn open(&self, Recording { source, info, number, total, .. }: &Recording) {
        if info.tracks.len() > 1 {
            let tracks: Vec<_> =
                (1..).zip(&info.tracks).map(|(number, track)| format!("{number}: {track}")).collect();
            let hint = if self.is_track_chosen { "" } else { "; choose another with --track" };
            self.tell(format!(
                "{source}: hearing audio track {} of {} ({}){hint}",
                info.track,
                tracks.len(),
                tracks.join("; ")
            ));
        }
        let count = if *total > 1 { format!("{number}/{total} ") } else { String::new() };
        self.bar.reset();
        self.bar.set_prefix("00:00:00.00");
        self.bar.set_message(format!("{count}{}", printable(source)));
        match info.length {
            Some(length) => {
                self.bar.set_length(length.millis());
                restyle(&self.bar, "{bar:25} {prefix}, {eta} left  {wide_msg}");
            }
            None => restyle(&self.bar, "{spinner} {prefix}  {wide_msg}"),
        }
    }

    fn tell(&self, message: impl ToString) {
        self.bar.suspend(|| tell(message));
    }

    /// Prints a result at once, clear of the progress bar.
    pub fn print(&self, line: impl Into<Option<String>>) -> Result<()> {
        let write = |line| self.bar.suspend(|| writeln!(io::stdout(), "{line}"));
        line.into().map_or(Ok(()), write).context("cannot write the results")
    }

    /// `outcome`, unless something was not heard: "no hits" must not hide that.
    pub fn end(self, outcome: Outcome) -> Outcome {
        if self.has_failed { Outcome::Failed } else { outcome }
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

fn show_loading(bar: &ProgressBar, event: LoadEvent) {
    match event {
        LoadEvent::Downloading { done, total } => {
            if bar.length() != Some(total) {
                restyle(
                    bar,
                    "downloading the model (once) {bar:25} {decimal_bytes} of {decimal_total_bytes}, {eta} left",
                );
                bar.set_length(total);
            }
            bar.set_position(done);
        }
        LoadEvent::Converting => restyle(bar, "{spinner} converting the model to int8 (once)"),
        LoadEvent::Repairing(path) => {
            bar.suspend(|| tell(format!("{} is damaged; making it again", path.display())))
        }
        _ => {}
    }
}

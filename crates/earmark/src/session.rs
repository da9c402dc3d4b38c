//! What every listening command does besides its results: loading the model, showing progress,
//! and telling the user about tracks, gaps and bad files.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use earmark_engine::fleet::Fleet;
use earmark_engine::topics::{Classifier, Method};
use earmark_engine::{
    Archive, Coverage, Engine, Error, Event, Input, Length, LoadEvent, Recording, Terms, other_language,
};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::arguments::{Listening, Model};
use crate::output::{print, printable, tell};
use crate::{Outcome, cautions, fleet_view};

pub struct Session {
    pub engine: Engine,
    /// Hidden unless standard error is a terminal.
    bar: ProgressBar,
    /// The lines about any workers.
    fleet_lines: Option<ProgressBar>,
    is_track_chosen: bool,
    has_failed: bool,
    /// The terms that are sought, and what has been said about finding them.
    cautions: Option<(Terms, HashSet<String>)>,
    /// What gives topics, and the languages that it has been said not to know.
    classifier: Option<(Classifier, HashSet<String>)>,
    /// Whether the bar is for all the recordings, and not for the one in hand.
    shows_whole_run: bool,
    /// Whether the current recording has been nothing but silence, once any of it has come.
    is_silent: Option<bool>,
    /// Whether any of it has been listened to, and whether it has had words.
    is_heard: bool,
    has_words: bool,
    /// How much of it was skipped as music or noise.
    skipped: Length,
    /// And of all the recordings that had speech too.
    skipped_beside_speech: Length,
    /// Whether a recording without words is worth a note.
    pub expects_words: bool,
}

fn restyle(bar: &ProgressBar, template: &str) {
    bar.set_style(ProgressStyle::with_template(template).expect("the template is valid"));
}

impl Session {
    /// A session, and `sources` as its input. Those that `archive` has are read from there.
    pub fn start(
        sources: impl IntoIterator<Item = impl AsRef<OsStr>>,
        flags: &Listening,
        archive: Option<&Archive>,
    ) -> (Self, Input) {
        let input = flags.track.into_iter().fold(Input::new(sources), Input::track);
        let mut session = Self::with(&flags.model, flags.hear_music, flags.denoise);
        session.is_track_chosen = flags.track.is_some();
        (session, archive.into_iter().fold(input, Input::archive))
    }

    pub fn new(flags: &Model) -> Self {
        Self::with(flags, false, false)
    }

    fn with(flags: &Model, hears_music: bool, denoises: bool) -> Self {
        let bar = ProgressBar::new_spinner().with_message("starting").with_finish(ProgressFinish::AndClear);
        bar.enable_steady_tick(Duration::from_millis(200));
        let mut options = flags.options();
        (options.hears_music, options.denoises) = (hears_music, denoises);
        options.observer = Some(Arc::new({
            let bar = bar.clone();
            move |event| show_loading(&bar, event)
        }));
        let engine = Engine::new(&options);
        Self {
            engine,
            bar,
            fleet_lines: None,
            is_track_chosen: false,
            has_failed: false,
            cautions: None,
            classifier: None,
            shows_whole_run: false,
            is_silent: None,
            is_heard: false,
            has_words: false,
            skipped: Length::ZERO,
            skipped_beside_speech: Length::ZERO,
            expects_words: true,
        }
    }

    /// Has the workers of `fleet` shown.
    pub fn show_fleet(&mut self, fleet: &mut Fleet) {
        let (lines, observer) = fleet_view::under(&self.bar);
        (self.fleet_lines, fleet.observer) = (Some(lines), Arc::new(observer));
    }

    /// Has the user told of whatever may keep `terms` from being found.
    pub fn seek(&mut self, terms: &Terms) {
        cautions::about_short_terms(terms).into_iter().for_each(|caution| self.tell(caution));
        self.cautions = Some((terms.clone(), HashSet::new()));
    }

    /// Has the user told of languages that `classifier` judges less well. One that it cannot judge is an error.
    pub fn classify_with(&mut self, classifier: &Classifier) {
        self.classifier =
            (classifier.method() == Method::Meaning).then(|| (classifier.clone(), HashSet::new()));
    }

    /// Deals with the housekeeping of `event`, and passes it on unless it is a bad recording.
    pub fn follow<T>(&mut self, event: Result<Event<T>, Error>) -> Result<Option<Event<T>>> {
        match &event {
            Err(error) => self.fail(error.clone())?,
            Ok(Event::Opened(recording)) => {
                (self.is_silent, self.is_heard, self.has_words) = (None, false, false);
                self.skipped = Length::ZERO;
                self.open(recording);
            }
            Ok(Event::Closed(recording)) if self.is_silent == Some(true) => {
                self.tell(format!(
                    "{}: audio track {} is silent throughout",
                    recording.source, recording.info.track
                ));
            }
            Ok(Event::Closed(recording))
                if self.skipped > Length::ZERO
                    && !self.has_words
                    && (self.expects_words || !self.is_heard) =>
            {
                let (source, seconds) = (&recording.source, self.skipped.seconds());
                self.tell(format!("{source}: no speech was found; {seconds:.0} s of music or noise was skipped, which --hear-music listens to"));
            }
            Ok(Event::Closed(recording)) if self.is_heard && self.expects_words && !self.has_words => {
                self.tell(format!("{}: no words were heard in it", recording.source));
            }
            Ok(Event::Closed(_)) => self.skipped_beside_speech += self.skipped,
            Ok(Event::Detected(recording, language, model)) => {
                self.has_words = true;
                if let Some((classifier, told)) = &mut self.classifier {
                    let new =
                        other_language(classifier, language).filter(|caution| told.insert(caution.clone()));
                    new.into_iter().for_each(|caution| self.bar.suspend(|| tell(caution)));
                }
                if let Some((terms, told)) = &mut self.cautions {
                    let script = cautions::about_script(terms, language, &recording.source.to_string());
                    let new = script.into_iter().chain(cautions::about_scores(terms, language, model));
                    new.filter(|caution| told.insert(caution.clone()))
                        .for_each(|caution| self.bar.suspend(|| tell(caution)));
                }
            }
            Ok(Event::Covered(recording, span, coverage)) => {
                *self.is_silent.get_or_insert(true) &= *coverage == Coverage::Skipped;
                self.skipped += if matches!(coverage, Coverage::Music | Coverage::Noise) {
                    span.length()
                } else {
                    Length::ZERO
                };
                self.is_heard |= *coverage == Coverage::Heard;
                if !self.shows_whole_run {
                    self.bar.set_position(span.end.millis());
                }
                self.bar.set_prefix(span.end.to_string());
                if *coverage == Coverage::Damaged {
                    self.tell(format!("{}: there is no audio from {span}", recording.source));
                }
            }
            Ok(_) => {}
        }
        Ok(event.ok())
    }

    /// Tells of `error` and goes on, unless nothing more can be done.
    pub fn fail(&mut self, error: Error) -> Result<()> {
        if error.is_fatal() {
            return Err(error.into());
        }
        (self.has_failed, self.is_silent) = (true, Some(false));
        self.tell(error);
        Ok(())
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
        self.bar.set_prefix("00:00:00.00");
        self.bar.set_message(format!("{count}{}", printable(source)));
        if self.shows_whole_run {
            return;
        }
        self.bar.reset();
        match info.length {
            Some(length) => {
                self.bar.set_length(length.millis());
                restyle(&self.bar, "{bar:25} {prefix}, {eta} left  {wide_msg}");
            }
            None => restyle(&self.bar, "{spinner} {prefix}  {wide_msg}"),
        }
    }

    /// Shows progress through all the recordings from now on, in any unit.
    pub fn show_whole_run(&mut self, (done, total): (u64, u64)) {
        if total > 0 {
            // Loading the model borrows the bar, and tells nothing of the time left.
            if done == 0 {
                self.bar.reset();
            }
            self.shows_whole_run = true;
            self.bar.update(|state| {
                state.set_len(total);
                state.set_pos(done);
            });
            let template = match (&self.fleet_lines, done) {
                (None, _) => "{bar:25} {percent}%, {eta} left  {prefix} into {wide_msg}",
                (Some(_), 0) => "{bar:25} waiting for the first result",
                (Some(_), _) => "{bar:25} {percent}% is in the archive, {eta} left",
            };
            restyle(&self.bar, template);
        }
    }

    /// What shows how many of some things are done, and how many there are.
    pub fn counter(&self, what: &str) -> impl Fn(usize, usize) + Send + use<> {
        let (bar, template) =
            (self.bar.clone(), format!("{{bar:25}} {{pos}} of {{len}} {what}, {{eta}} left"));
        move |done, total| {
            if done == 0 {
                bar.reset();
            }
            bar.set_length(total as u64);
            bar.set_position(done as u64);
            restyle(&bar, &template);
        }
    }

    pub fn tell(&self, message: impl ToString) {
        self.bar.suspend(|| tell(message));
    }

    /// Prints a result at once, clear of the progress bar.
    pub fn print(&self, line: impl Into<Option<String>>) -> Result<()> {
        line.into().map_or(Ok(()), |line| self.bar.suspend(|| print(line)))
    }

    /// `outcome`, unless something was not heard: "no hits" must not hide that.
    pub fn end(self, outcome: Outcome) -> Outcome {
        if outcome == Outcome::NoHits && self.skipped_beside_speech > Length::ZERO {
            let seconds = self.skipped_beside_speech.seconds();
            self.tell(format!("{seconds:.0} s of music or noise was skipped; --hear-music listens to it"));
        }
        if self.has_failed { Outcome::Failed } else { outcome }
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.fleet_lines.iter().chain([&self.bar]).for_each(ProgressBar::finish_and_clear);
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

//! What the archive holds, and what was heard in each recording.

use axum::Json;
use earmark_engine::archive::Cursor;
use earmark_engine::{RecordingRecord, Selection, SoundClass, StoryRecord, WindowRecord, Word, lines_in};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::filter::Choosing;
use super::search::Paging;
use crate::Shared;
use crate::extract::{Named, Query, Stretch, at_most, count, filled};
use crate::fault::{Code, Reply};

#[derive(Serialize, ToSchema)]
pub(super) struct Summary {
    recordings: usize,
    /// How much was listened to.
    hours: f64,
    stations: Vec<String>,
    /// Those that its stories have.
    topics: Vec<String>,
    /// The `min_score` of a search that gives none.
    min_score: f32,
}

/// Sum up the archive
#[utoipa::path(get, path = "/api/archive", tag = "Recordings", responses((status = OK, description = "What it holds", body = Summary)))]
pub(super) async fn summary(app: Shared) -> Reply<Json<Summary>> {
    app.quickly(|app, _| {
        let (scope, stories) =
            (app.archive.scope(&Selection::default())?, app.archive.story_scope(&Selection::default())?);
        Ok(Json(Summary {
            recordings: scope.recordings,
            hours: scope.listened.hours(),
            stations: Vec::from_iter(scope.stations),
            topics: Vec::from_iter(stories.topics),
            min_score: earmark_engine::DEFAULT_MIN_SCORE,
        }))
    })
    .await
}

#[derive(Serialize, ToSchema)]
pub(super) struct RecordingPage {
    recordings: Vec<RecordingRecord>,
    /// What to pass as `after` for the next page, if there is one.
    next: Option<String>,
    /// How many there are on all pages.
    total: usize,
}

/// List recordings, the latest first
#[utoipa::path(get, path = "/api/recordings", operation_id = "list_recordings", tag = "Recordings",
    params(Choosing, Paging), responses((status = OK, description = "A page of them", body = RecordingPage)))]
pub(super) async fn list(
    app: Shared,
    Query(choosing): Query<Choosing>,
    Query(paging): Query<Paging>,
) -> Reply<Json<RecordingPage>> {
    app.quickly(move |app, _| {
        let (selection, after) =
            (choosing.selection()?, filled(&paging.after).map(str::parse::<Cursor>).transpose()?);
        let mut found = app.archive.recordings(&selection)?;
        let total = found.len();
        found.retain(|recording| after.is_none_or(|after| after < recording.cursor()));
        found.sort_by_cached_key(|recording| recording.cursor());
        let next = paging.cut(&mut found, |recording| recording.cursor().to_string())?;
        let recordings = found
            .iter()
            .map(|recording| RecordingRecord::new(recording, selection.timezone.as_ref()))
            .collect();
        Ok(Json(RecordingPage { recordings, next, total }))
    })
    .await
}

/// A stretch of one kind of sound.
#[derive(Serialize, ToSchema)]
struct Segment {
    start: f64,
    end: f64,
    /// `speech`, `music`, `noise` or `silence`.
    #[schema(value_type = String)]
    class: SoundClass,
    /// Whether the same audio has aired before.
    repeat: bool,
}

#[derive(Serialize, ToSchema)]
pub(super) struct Recording {
    #[serde(flatten)]
    record: RecordingRecord,
    /// Whether it is being recorded, and so will grow.
    growing: bool,
    /// Why it cannot be played or cut, if it cannot.
    unplayable: Option<String>,
    /// Null if it has not been divided into stories.
    stories: Option<Vec<StoryRecord>>,
    /// Null while it grows.
    segments: Option<Vec<Segment>>,
    /// The start and end of each stretch that was not listened to.
    gaps: Vec<[f64; 2]>,
}

/// Describe a recording, with its stories and kinds of sound
#[utoipa::path(get, path = "/api/recordings/{id}", operation_id = "describe_recording", tag = "Recordings",
    params(("id" = String, Path)), responses((status = OK, description = "The recording", body = Recording)))]
pub(super) async fn one(app: Shared, Named(id): Named) -> Reply<Json<Recording>> {
    app.with_recording(&app.crews.quick, id, |app, recording| {
        let story = |story| StoryRecord::of_archived(recording, &story, None);
        let segment = |earmark_engine::Segment { span, class, is_repeat, .. }| Segment {
            start: span.start.seconds(),
            end: span.end.seconds(),
            class,
            repeat: is_repeat,
        };
        Ok(Json(Recording {
            record: RecordingRecord::new(recording, None),
            growing: recording.is_growing(),
            unplayable: app.archive.media_file(recording).err().map(|error| error.to_string()),
            stories: app.archive.stories(recording)?.map(|stories| stories.into_iter().map(story).collect()),
            segments: app
                .archive
                .segments(recording)
                .map(|segments| segments.into_iter().map(segment).collect()),
            gaps: recording.gaps.iter().map(|gap| [gap.start.seconds(), gap.end.seconds()]).collect(),
        }))
    })
    .await
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Drawing {
    /// How many equal parts to divide the stretch into. The finest detail is 40 ms.
    #[param(minimum = 1, maximum = 100_000, default = 1000)]
    parts: Option<u32>,
}

#[derive(Serialize, ToSchema)]
pub(super) struct Waveform {
    start: f64,
    end: f64,
    /// For each part, 255 times the square root of its peak's share of full scale.
    #[schema(value_type = Vec<u32>)]
    peaks: Vec<u8>,
}

/// Outline a stretch's sound
#[utoipa::path(get, path = "/api/recordings/{id}/waveform", tag = "Recordings",
    params(("id" = String, Path), Stretch, Drawing), responses((status = OK, description = "Its peaks", body = Waveform)))]
pub(super) async fn waveform(
    app: Shared,
    Named(id): Named,
    Query(stretch): Query<Stretch>,
    Query(drawing): Query<Drawing>,
) -> Reply<Json<Waveform>> {
    app.with_recording(&app.crews.quick, id, move |app, recording| {
        let (span, parts) = (recording.part(stretch.span()?)?, count("parts", drawing.parts, 1000, 100_000)?);
        let lost = || {
            Code::Unreadable
                .because("this recording's waveform has been lost; `earmark index --redo` makes it again")
        };
        let peaks = app.archive.waveform(recording).ok_or_else(lost)?.peaks(span, parts as usize);
        Ok(Json(Waveform { start: span.start.seconds(), end: span.end.seconds(), peaks }))
    })
    .await
}

#[derive(Serialize, ToSchema)]
struct HeardWord {
    word: String,
    start: f64,
    end: f64,
    /// Whether it is written straight after the word before, with no space.
    joined: bool,
}

/// Words that would share a subtitle.
#[derive(Serialize, ToSchema)]
struct Line {
    language: String,
    words: Vec<HeardWord>,
}

#[derive(Serialize, ToSchema)]
pub(super) struct Transcript {
    lines: Vec<Line>,
}

/// Read the words that start in a stretch of up to 12 hours
#[utoipa::path(get, path = "/api/recordings/{id}/transcript", tag = "Recordings",
    params(("id" = String, Path), Stretch), responses((status = OK, description = "The recogniser's best guess", body = Transcript)))]
pub(super) async fn transcript(
    app: Shared,
    Named(id): Named,
    Query(stretch): Query<Stretch>,
) -> Reply<Json<Transcript>> {
    app.with_recording(&app.crews.quick, id, move |app, recording| {
        let word = |Word { text, span, is_joined, .. }| HeardWord {
            word: text,
            start: span.start.seconds(),
            end: span.end.seconds(),
            joined: is_joined,
        };
        let lines =
            lines_in(&app.archive, recording, at_most(12, recording.part(stretch.span()?)?)?)?.into_iter();
        let lines = lines.map(|(language, words)| Line {
            language: language.to_string(),
            words: words.into_iter().map(word).collect(),
        });
        Ok(Json(Transcript { lines: lines.collect() }))
    })
    .await
}

#[derive(Serialize, ToSchema)]
pub(super) struct Topics {
    /// Each lasts 30 s, and starts 10 s after the one before.
    windows: Vec<WindowRecord>,
}

/// Score the topics of the windows that start in a stretch of up to 2 hours
#[utoipa::path(get, path = "/api/recordings/{id}/topics", tag = "Recordings",
    params(("id" = String, Path), Stretch), responses((status = OK, description = "Its windows", body = Topics)))]
pub(super) async fn topics(
    app: Shared,
    Named(id): Named,
    Query(stretch): Query<Stretch>,
) -> Reply<Json<Topics>> {
    app.with_recording(&app.crews.judging, id, move |app, recording| {
        let span = at_most(2, recording.part(stretch.span()?)?)?;
        let windows = app.engine.topics_in(&app.archive, recording, span, &app.classifier)?;
        Ok(Json(Topics {
            windows: windows.iter().map(|window| WindowRecord::of_archived(recording, window)).collect(),
        }))
    })
    .await
}

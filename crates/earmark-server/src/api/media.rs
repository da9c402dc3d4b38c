//! A recording's sound: playing it, cutting it, and searching by it.

use std::ops::{Bound, Range};
use std::sync::Arc;

use axum::Json;
use axum::body::Body;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum_extra::headers::{self, HeaderMapExt};
use earmark_engine::{ClipOptions, ClipType, Passage, Sound};
use futures_util::{StreamExt, stream};
use serde::{Deserialize, Serialize};
use tokio_util::io::ReaderStream;
use utoipa::{IntoParams, ToSchema};

use super::download::saved_as;
use crate::extract::{Named, Query, Stretch, at_most, filled};
use crate::fault::{Code, Reply};
use crate::{App, Shared};

/// The bytes that `headers` ask for, of `size`; or nothing, if they ask for no single range.
fn range_of(headers: &HeaderMap, size: u64) -> Option<Range<u64>> {
    let asked: Vec<_> = headers.typed_get::<headers::Range>()?.satisfiable_ranges(size).collect();
    match asked[..] {
        [(Bound::Included(first), Bound::Included(last))] if first <= last => {
            Some(first..size.min(last.saturating_add(1)))
        }
        [(Bound::Included(first), Bound::Unbounded)] => Some(first..size),
        _ => None,
    }
}

/// The first part of `bytes`, and the rest of them.
async fn read(app: Arc<App>, sound: Arc<Sound>, bytes: Range<u64>) -> Reply<(Vec<u8>, Range<u64>)> {
    app.run(&app.crews.playing, move |app, _| {
        let part = app.player.read(&sound, bytes.clone())?;
        let rest = bytes.start + part.len() as u64..bytes.end;
        Ok((part, rest))
    })
    .await
}

/// Play a recording, or a stretch of it
///
/// Whatever its format, it comes as 16 kHz mono WAV, in which a player seeks exactly. `Range` is honoured.
#[utoipa::path(get, path = "/api/recordings/{id}/audio", tag = "Media", params(("id" = String, Path), Stretch), responses(
    (status = OK, description = "All of it", content_type = "audio/wav"),
    (status = PARTIAL_CONTENT, description = "The range", content_type = "audio/wav")))]
pub(super) async fn audio(
    app: Shared,
    Named(id): Named,
    Query(stretch): Query<Stretch>,
    headers: HeaderMap,
) -> Reply<Response> {
    let sound = app
        .with_recording(&app.crews.quick, id, move |_, recording| {
            Ok(Arc::new(Sound::new(recording, stretch.span()?)?))
        })
        .await?;
    let (size, range) = (sound.size(), range_of(&headers, sound.size()));
    let bytes = range.clone().unwrap_or(0..size);
    if bytes.is_empty() {
        let fault = Code::BadRange.because(format!("the audio has {size} bytes"));
        return Ok(([(header::CONTENT_RANGE, format!("bytes */{size}"))], fault).into_response());
    }
    let placed = range
        .map(|range| [(header::CONTENT_RANGE, format!("bytes {}-{}/{size}", range.start, range.end - 1))]);
    let status = if placed.is_some() { StatusCode::PARTIAL_CONTENT } else { StatusCode::OK };
    let length = (bytes.end - bytes.start).to_string();
    // The first part is read now, so that its error can be told. The rest is read only as the player takes it.
    let (first, rest) = read(app.0.clone(), sound.clone(), bytes).await?;
    let rest = stream::try_unfold(rest, move |bytes| {
        let reading = (!bytes.is_empty()).then(|| read(app.0.clone(), sound.clone(), bytes));
        async {
            futures_util::future::OptionFuture::from(reading).await.transpose().map_err(|fault| fault.error)
        }
    });
    let kind = [
        (header::CONTENT_TYPE, "audio/wav"),
        (header::ACCEPT_RANGES, "bytes"),
        (header::CONTENT_LENGTH, &length),
    ];
    Ok((status, kind, placed, Body::from_stream(stream::iter([Ok(first)]).chain(rest))).into_response())
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Cutting {
    /// By default `mp4` where there is a picture, and otherwise `mp3`.
    #[serde(rename = "type")]
    #[param(pattern = "^(mp3|m4a|wav|flac|mp4)$")]
    kind: Option<String>,
}

/// Download a stretch of up to 2 hours as a clip
///
/// An edge that falls in a word moves out to take all of it.
#[utoipa::path(get, path = "/api/recordings/{id}/clip", tag = "Media", params(("id" = String, Path), Stretch, Cutting),
    responses((status = OK, description = "The clip", content(("audio/*"), ("video/mp4")))))]
pub(super) async fn clip(
    app: Shared,
    Named(id): Named,
    Query(stretch): Query<Stretch>,
    Query(cutting): Query<Cutting>,
) -> Reply<Response> {
    app.with_recording(&app.crews.cutting, id, move |app, recording| {
        let passage = Passage::of_span(recording, at_most(2, recording.part(stretch.span()?)?)?);
        let (folder, mut options) = (tempfile::tempdir()?, ClipOptions::default());
        options.folder = folder.path().into();
        options.kind = filled(&cutting.kind)
            .map(str::parse)
            .transpose()
            .map_err(|problem: String| Code::BadRequest.because(problem))?;
        app.archive.media_file(recording)?;
        let clip = app
            .engine
            .clip(Some(&app.archive), [passage], &options)
            .next()
            .expect("a passage gives a clip")?;
        let path = std::path::Path::new(&clip.clip);
        let (file, name) =
            (std::fs::File::open(path)?, path.file_name().unwrap_or_default().to_string_lossy());
        let kind = ClipType::ALL
            .into_iter()
            .find(|kind| name.ends_with(kind.ending()))
            .expect("it has a clip's ending");
        let length = [(header::CONTENT_LENGTH, file.metadata()?.len())];
        // The folder goes with the stream.
        let body = ReaderStream::with_capacity(tokio::fs::File::from_std(file), 1 << 18)
            .inspect(move |_| _ = folder.path());
        Ok((saved_as(&name, kind.media_type()), length, Body::from_stream(body)).into_response())
    })
    .await
}

#[derive(Serialize, ToSchema)]
pub(super) struct SoundQuery {
    /// What to pass as `q`.
    query: String,
}

/// Make a query for whatever sounds like a short stretch
///
/// Nothing is stored.
#[utoipa::path(get, path = "/api/recordings/{id}/sound", tag = "Media", params(("id" = String, Path), Stretch),
    responses((status = OK, description = "The query", body = SoundQuery)))]
pub(super) async fn sound(
    app: Shared,
    Named(id): Named,
    Query(stretch): Query<Stretch>,
) -> Reply<Json<SoundQuery>> {
    app.with_recording(&app.crews.judging, id, move |app, recording| {
        Ok(Json(SoundQuery { query: app.engine.query_by_sound(&app.player, recording, stretch.span()?)? }))
    })
    .await
}

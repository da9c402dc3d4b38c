//! Adding recordings.

use axum::Json;
use axum::body::{Body, HttpBody};
use axum::http::{HeaderMap, StatusCode, header};
use earmark_engine::archive::{Labels, parse_zone};
use earmark_engine::inbox::Upload;
use futures_util::StreamExt;
use serde::{Deserialize, Serialize};
use tokio::task::block_in_place;
use utoipa::{IntoParams, ToSchema};

use crate::Shared;
use crate::connections::SILENCE;
use crate::extract::{Query, filled, stalled};
use crate::fault::{Code, Reply};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Labelling {
    /// The file's name, with no folder.
    #[param(example = "news.mp3")]
    name: String,
    /// Who broadcast it.
    station: Option<String>,
    /// When it starts, or only its date.
    #[param(example = "2021-03-04 18:30")]
    time: Option<String>,
    /// The zone of that time. By default, the server's.
    #[param(example = "Asia/Tokyo")]
    timezone: Option<String>,
}

/// Upload a recording
///
/// The body is the file itself, not a form. It is kept in the archive, and heard in its turn.
#[utoipa::path(post, path = "/api/uploads", operation_id = "upload", tag = "Uploads", params(Labelling),
    request_body(content = File, content_type = "application/octet-stream"),
    responses((status = ACCEPTED, description = "It has arrived", body = Upload)))]
pub(super) async fn add(
    app: Shared,
    Query(labelling): Query<Labelling>,
    headers: HeaderMap,
    body: Body,
) -> Reply<(StatusCode, Json<Upload>)> {
    if headers.get(header::CONTENT_TYPE).is_some_and(|kind| kind.as_bytes().starts_with(b"multipart/")) {
        return Err(Code::BadRequest.because("send the file itself, not a form: `curl --data-binary @FILE`"));
    }
    let (_place, mut labels) = (app.crews.receiving.take()?, Labels::default());
    labels.station = filled(&labelling.station).map(str::to_owned);
    labels.time = filled(&labelling.time).map(str::parse).transpose()?;
    labels.timezone = filled(&labelling.timezone).map(parse_zone).transpose()?;
    let mut arrival =
        block_in_place(|| app.inbox.receive(&labelling.name, &labels, body.size_hint().exact()))?;
    let mut parts = body.into_data_stream();
    while let Some(part) = tokio::time::timeout(SILENCE, parts.next()).await.map_err(|_| stalled())? {
        let part = part.map_err(|_| Code::BadRequest.because("the upload broke off; send it again"))?;
        block_in_place(|| arrival.write(&part))?;
    }
    Ok((StatusCode::ACCEPTED, Json(block_in_place(|| arrival.finish())?)))
}

#[derive(ToSchema)]
#[schema(value_type = String, format = Binary)]
struct File(());

#[derive(Serialize, ToSchema)]
pub(super) struct Uploads {
    /// The latest first: all that have yet to be heard, and up to 200 others since the server started.
    uploads: Vec<Upload>,
    /// The size of the largest file that is taken, in bytes.
    largest: u64,
}

/// Follow the uploads' progress
#[utoipa::path(get, path = "/api/uploads", operation_id = "list_uploads", tag = "Uploads",
    responses((status = OK, description = "The uploads", body = Uploads)))]
pub(super) async fn list(app: Shared) -> Json<Uploads> {
    Json(Uploads { uploads: app.inbox.uploads(), largest: app.inbox.largest() })
}

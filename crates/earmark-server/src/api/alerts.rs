//! Alerts. They are read from the archive, so it does not matter which process raises them.

use std::convert::Infallible;
use std::time::Duration;

use axum::Json;
use axum::http::HeaderMap;
use axum::response::sse::{Event, KeepAlive, Sse};
use earmark_engine::archive::StoredAlert;
use futures_util::{Stream, StreamExt, stream};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::{IntoParams, ToSchema};

use super::search::Paging;
use crate::Shared;
use crate::extract::{Query, filled};
use crate::fault::{Code, Reply};

const LOOK_EVERY: Duration = Duration::from_millis(250);
const AT_ONCE: u32 = 200;

fn number(cursor: &str) -> Reply<i64> {
    cursor.parse().map_err(|_| {
        Code::BadRequest.because(format!("{cursor:?} is not a cursor; pass one on as it was given"))
    })
}

fn latest(app: &crate::App) -> Reply<i64> {
    Ok(app.archive.alerts_before(i64::MAX, 1)?.first().map_or(0, |alert| alert.number))
}

#[derive(Serialize, ToSchema)]
pub(super) struct AlertPage {
    /// Each as a webhook gets it.
    #[schema(value_type = Vec<Object>)]
    alerts: Vec<Value>,
    /// What to pass as `after` for the next page, if there is one.
    next: Option<String>,
    /// What to pass as `after` to the stream, to get every alert that is later than this page's.
    latest: String,
}

/// List alerts, the latest first
#[utoipa::path(get, path = "/api/alerts", operation_id = "list_alerts", tag = "Live", params(Paging),
    responses((status = OK, description = "A page of them", body = AlertPage)))]
pub(super) async fn page(app: Shared, Query(paging): Query<Paging>) -> Reply<Json<AlertPage>> {
    app.quickly(move |app, _| {
        let latest = latest(app)?;
        let before = filled(&paging.after).map_or(Ok(latest + 1), number)?;
        let mut found = app.archive.alerts_before(before, paging.limit()? as u32 + 1)?;
        let next = paging.cut(&mut found, |alert| alert.number.to_string())?;
        let alerts =
            found.iter().map(|alert| serde_json::from_str(&alert.line).unwrap_or_default()).collect();
        Ok(Json(AlertPage { alerts, next, latest: latest.to_string() }))
    })
    .await
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Resuming {
    /// The id of the last event that was seen. By default, only alerts from now on are sent.
    after: Option<String>,
}

/// Get alerts as they are raised
///
/// Each server-sent event's data is one alert. A client that reconnects with `Last-Event-ID` misses none.
#[utoipa::path(get, path = "/api/alerts/events", operation_id = "follow_alerts", tag = "Live", params(Resuming),
    responses((status = OK, description = "A stream that does not end", content_type = "text/event-stream")))]
pub(super) async fn events(
    app: Shared,
    Query(resuming): Query<Resuming>,
    headers: HeaderMap,
) -> Reply<Sse<impl Stream<Item = Result<Event, Infallible>>>> {
    let place = app.crews.streaming.take()?;
    let seen = match headers.get("last-event-id").and_then(|id| id.to_str().ok()).or(filled(&resuming.after))
    {
        Some(cursor) => number(cursor)?,
        None => app.quickly(|app, _| latest(app)).await?,
    };
    let batches = stream::unfold((app, place, seen), async |(app, place, seen)| {
        tokio::time::sleep(LOOK_EVERY).await;
        // An error ends the stream, so that the client knows, and comes back.
        let alerts = tokio::task::block_in_place(|| app.archive.alerts_after(seen, AT_ONCE)).ok()?;
        let seen = alerts.last().map_or(seen, |alert| alert.number);
        Some((stream::iter(alerts), (app, place, seen)))
    });
    let event = |StoredAlert { number, line, .. }| Event::default().id(number.to_string()).data(line);
    // The first has no data. It gives the client an id to come back with.
    let events = stream::iter([Event::default().id(seen.to_string())]).chain(batches.flatten().map(event));
    Ok(Sse::new(events.map(Ok)).keep_alive(KeepAlive::default()))
}

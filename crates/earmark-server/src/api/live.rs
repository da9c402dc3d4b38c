//! Stations and watchlists.

use axum::Json;
use axum::http::StatusCode;
use earmark_engine::watch::{StationState, WatchlistEditor, WatchlistSettings, Watchlists};
use serde::Serialize;
use utoipa::ToSchema;

use crate::extract::{Named, Sent};
use crate::fault::{Code, Reply};
use crate::{App, Shared};

#[derive(Serialize, ToSchema)]
struct Station {
    name: String,
    /// `connecting`, `on_air`, `dead_air`, `lost_connection`, `missing_audio`, `overload` or `stopped`.
    state: &'static str,
    /// Seconds of audio that have arrived and not yet been heard.
    delay: f64,
    /// What its stream last announced.
    title: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub(super) struct Stations {
    /// Whether this server runs the watch. If not, the rest is from the archive's log, and some seconds old.
    watching: bool,
    stations: Vec<Station>,
    /// What keeps audio from being stored, or alerts from being sent.
    problems: Vec<String>,
}

/// See each station's state and delay
#[utoipa::path(get, path = "/api/live", tag = "Live", responses((status = OK, description = "The stations", body = Stations)))]
pub(super) async fn stations(app: Shared) -> Reply<Json<Stations>> {
    app.quickly(|app, _| {
        let station = |name, state: StationState, delay: earmark_engine::Length, title| Station {
            name,
            state: state.name(),
            delay: delay.seconds(),
            title,
        };
        let Some(live) = app.live.as_ref().filter(|live| !live.remote.has_ended()) else {
            let logged = StationState::logged(&app.archive)?.into_iter();
            let stations = logged.map(|(name, state, delay)| station(name, state, delay, None)).collect();
            return Ok(Json(Stations { watching: false, stations, problems: Vec::new() }));
        };
        let status = live.remote.status();
        let problems = status.problems();
        let stations =
            status.stations.into_iter().map(|it| station(it.name, it.state, it.delay, it.title)).collect();
        Ok(Json(Stations { watching: true, stations, problems }))
    })
    .await
}

fn editor(app: &App) -> Reply<&WatchlistEditor> {
    let missing = || {
        Code::NotFound
            .because("this server has no watchlists; start it with `earmark serve --watch stations.toml`")
    };
    app.live.as_ref().and_then(|live| live.editor.as_ref()).ok_or_else(missing)
}

async fn edit(app: Shared, old: Option<String>, new: Option<WatchlistSettings>) -> Reply<Json<Watchlists>> {
    app.quickly(move |app, _| {
        Ok(Json(editor(app)?.replace(old.as_deref(), new.as_ref(), &app.archive.aliases()?)?))
    })
    .await
}

/// List the watchlists
#[utoipa::path(get, path = "/api/watchlists", operation_id = "list_watchlists", tag = "Live",
    responses((status = OK, description = "All of them", body = Watchlists)))]
pub(super) async fn watchlists(app: Shared) -> Reply<Json<Watchlists>> {
    app.quickly(|app, _| Ok(Json(editor(app)?.read(&app.archive.aliases()?)?))).await
}

/// Add a watchlist
#[utoipa::path(post, path = "/api/watchlists", operation_id = "add_watchlist", tag = "Live", request_body = WatchlistSettings,
    responses((status = CREATED, description = "All of them, as they now are", body = Watchlists)))]
pub(super) async fn add(
    app: Shared,
    Sent(new): Sent<WatchlistSettings>,
) -> Reply<(StatusCode, Json<Watchlists>)> {
    Ok((StatusCode::CREATED, edit(app, None, Some(new)).await?))
}

/// Replace a watchlist's settings
#[utoipa::path(put, path = "/api/watchlists/{name}", operation_id = "replace_watchlist", tag = "Live", params(("name" = String, Path)),
    request_body = WatchlistSettings, responses((status = OK, description = "All of them, as they now are", body = Watchlists)))]
pub(super) async fn replace(
    app: Shared,
    Named(name): Named,
    Sent(new): Sent<WatchlistSettings>,
) -> Reply<Json<Watchlists>> {
    edit(app, Some(name), Some(new)).await
}

/// Remove a watchlist
#[utoipa::path(delete, path = "/api/watchlists/{name}", operation_id = "remove_watchlist", tag = "Live", params(("name" = String, Path)),
    responses((status = OK, description = "All of them, as they now are", body = Watchlists)))]
pub(super) async fn remove(app: Shared, Named(name): Named) -> Reply<Json<Watchlists>> {
    edit(app, Some(name), None).await
}

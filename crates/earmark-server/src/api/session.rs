//! Signing a browser in. Its players and event streams cannot send a header, so they send a cookie.

use axum::http::{HeaderMap, StatusCode, header};
use axum::response::IntoResponse;
use axum::{Extension, Json};
use serde::Serialize;
use utoipa::ToSchema;

use crate::Shared;
use crate::access::{Access, Gate};
use crate::connections::Local;
use crate::fault::Reply;

#[derive(Serialize, ToSchema)]
pub(super) struct Session {
    access: Access,
    /// Whether the server has tokens.
    guarded: bool,
    /// The read-only token, if there is one, for links.
    read_token: Option<String>,
}

fn session(gate: &Gate, access: Access) -> Json<Session> {
    Json(Session { access, guarded: !gate.is_open(), read_token: gate.read_token.clone() })
}

/// See what this token or cookie allows
#[utoipa::path(get, path = "/api/session", operation_id = "show_session", tag = "Session",
    responses((status = OK, description = "The session", body = Session)))]
pub(super) async fn show(
    app: Shared,
    Extension(local): Extension<Local>,
    headers: HeaderMap,
) -> Reply<Json<Session>> {
    Ok(session(&app.gate, app.gate.access(&headers, local)?))
}

/// Get a cookie that stands for the token
///
/// A browser that has full access keeps it.
#[utoipa::path(post, path = "/api/session", operation_id = "sign_in", tag = "Session",
    responses((status = OK, description = "The session", body = Session)))]
pub(super) async fn begin(
    app: Shared,
    Extension(local): Extension<Local>,
    headers: HeaderMap,
) -> Reply<impl IntoResponse> {
    let access = app.gate.access(&headers, local)?;
    let access = app.gate.by_cookie(&headers, local).map_or(access, |held| held.max(access));
    Ok(([(header::SET_COOKIE, app.gate.cookie(Some(access), &headers, local))], session(&app.gate, access)))
}

/// Have the browser drop its cookie
#[utoipa::path(delete, path = "/api/session", operation_id = "sign_out", tag = "Session",
    responses((status = NO_CONTENT, description = "It is signed out")))]
pub(super) async fn end(
    app: Shared,
    Extension(local): Extension<Local>,
    headers: HeaderMap,
) -> impl IntoResponse {
    (StatusCode::NO_CONTENT, [(header::SET_COOKIE, app.gate.cookie(None, &headers, local))])
}

//! The routes. Handlers' doc comments are the text of the OpenAPI document.

mod alerts;
mod document;
mod download;
mod filter;
mod live;
mod media;
mod recordings;
mod search;
mod session;
mod trends;
mod uploads;

use std::sync::Arc;

use axum::middleware::from_fn_with_state;
use axum::routing::get;
use axum::{Json, Router};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::fault::Code;
use crate::{App, access, page};

pub(crate) fn router(app: Arc<App>) -> Router {
    let (router, mut document) = OpenApiRouter::new()
        .routes(routes!(recordings::summary))
        .routes(routes!(search::page))
        .routes(routes!(search::export))
        .routes(routes!(search::mark))
        .routes(routes!(trends::counts))
        .routes(routes!(trends::export))
        .routes(routes!(recordings::list))
        .routes(routes!(recordings::one))
        .routes(routes!(recordings::waveform))
        .routes(routes!(recordings::transcript))
        .routes(routes!(recordings::topics))
        .routes(routes!(media::audio))
        .routes(routes!(media::clip))
        .routes(routes!(media::sound))
        .routes(routes!(uploads::list, uploads::add))
        .routes(routes!(alerts::page))
        .routes(routes!(alerts::events))
        .routes(routes!(live::stations))
        .routes(routes!(live::watchlists, live::add))
        .routes(routes!(live::replace, live::remove))
        .route_layer(from_fn_with_state(app.clone(), access::require_token))
        .routes(routes!(session::show, session::begin, session::end))
        .split_for_parts();
    document::complete(&mut document);
    let document = Arc::new(document);
    router
        .route_layer(from_fn_with_state(document.clone(), document::refuse_unknown_parameters))
        .route("/api/openapi.json", get(async move || Json(document)))
        .method_not_allowed_fallback(async || {
            Code::WrongMethod.because("this path does not take that method; see /api/openapi.json")
        })
        .fallback(page::file)
        .layer(from_fn_with_state(app.clone(), access::refuse_foreign))
        .with_state(app)
}

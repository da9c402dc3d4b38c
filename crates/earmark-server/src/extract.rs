//! Reads a request's parts, and refuses them in JSON.

use axum::extract::{FromRequest, FromRequestParts, Path, Request};
use axum::http::StatusCode;
use axum::http::request::Parts;
use earmark_engine::{Length, Span, Time};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use utoipa::IntoParams;

use crate::connections::SILENCE;
use crate::fault::{Code, Fault, Reply};

/// In seconds. No recording is as long.
const LATEST: f64 = 1e9;

/// Those of the query's parameters that `T` has.
pub(crate) struct Query<T>(pub T);

impl<T: DeserializeOwned, S: Send + Sync> FromRequestParts<S> for Query<T> {
    type Rejection = Fault;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Reply<Self> {
        let query = axum_extra::extract::Query::try_from_uri(&parts.uri);
        query.map(|query| Self(query.0)).map_err(|refusal| Code::BadRequest.because(refusal.body_text()))
    }
}

/// The one variable part of the path.
pub(crate) struct Named(pub String);

impl<S: Send + Sync> FromRequestParts<S> for Named {
    type Rejection = Fault;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Reply<Self> {
        let path = Path::from_request_parts(parts, state).await;
        path.map(|Path(name)| Self(name)).map_err(|refusal| Code::BadRequest.because(refusal.body_text()))
    }
}

/// A JSON body, of up to 2 MB.
pub(crate) struct Sent<T>(pub T);

impl<T: DeserializeOwned, S: Send + Sync> FromRequest<S> for Sent<T> {
    type Rejection = Fault;

    async fn from_request(request: Request, state: &S) -> Reply<Self> {
        match tokio::time::timeout(SILENCE, axum::Json::from_request(request, state)).await {
            Ok(Ok(axum::Json(sent))) => Ok(Self(sent)),
            Ok(Err(refusal)) if refusal.status() == StatusCode::PAYLOAD_TOO_LARGE => {
                Err(Code::TooLarge.because("a JSON body is at most 2 MB"))
            }
            Ok(Err(refusal)) => Err(Code::BadRequest.because(refusal.body_text())),
            Err(_) => Err(stalled()),
        }
    }
}

pub(crate) fn stalled() -> Fault {
    Code::Stalled.because(format!("the request stalled for {} s; send it again", SILENCE.as_secs()))
}

/// `text`, unless it is blank, as a form's empty field is.
pub(crate) fn filled(text: &Option<String>) -> Option<&str> {
    text.as_deref().map(str::trim).filter(|text| !text.is_empty())
}

/// `asked`, or else `usual`, if it is from 1 to `most`.
pub(crate) fn count(name: &str, asked: Option<u32>, usual: u32, most: u32) -> Reply<u32> {
    let count = Some(asked.unwrap_or(usual)).filter(|count| (1..=most).contains(count));
    count.ok_or_else(|| Code::BadRequest.because(format!("`{name}` is from 1 to {most}")))
}

/// A stretch of a recording.
#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(crate) struct Stretch {
    /// In seconds. By default, the recording's start.
    #[param(minimum = 0)]
    pub start: Option<f64>,
    /// In seconds. By default, its end.
    #[param(minimum = 0)]
    pub end: Option<f64>,
}

impl Stretch {
    pub fn span(&self) -> Reply<Span> {
        match (self.start.unwrap_or(0.0), self.end.unwrap_or(LATEST)) {
            (start, end) if 0.0 <= start && start < end && end <= LATEST => {
                Ok(Span::new(Time::from_seconds(start), Time::from_seconds(end)))
            }
            _ => Err(Code::BadRequest
                .because("`start` and `end` are seconds from the recording's start, and `end` is the later")),
        }
    }
}

/// Refuses a `span` that is longer than `hours`.
pub(crate) fn at_most(hours: u64, span: Span) -> Reply<Span> {
    let problem = || {
        Code::BadRequest
            .because(format!("this takes at most {hours} h at once; give a nearer `start` and `end`"))
    };
    Some(span).filter(|span| span.length() <= Length::from_millis(hours * 3_600_000)).ok_or_else(problem)
}

//! Errors, as JSON.

use axum::Json;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use earmark_engine::{ErrorKind, TermError, archive};
use serde::Serialize;
use utoipa::ToSchema;

pub(crate) type Reply<T> = Result<T, Fault>;

/// What kind of thing went wrong.
#[derive(Clone, Copy, Debug, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Code {
    BadRequest,
    NeedsToken,
    ReadOnly,
    Foreign,
    NotFound,
    WrongMethod,
    Stalled,
    Conflict,
    Unreadable,
    TooLarge,
    BadRange,
    TooSlow,
    Busy,
    Internal,
}

impl Code {
    fn status(self) -> StatusCode {
        match self {
            Self::BadRequest => StatusCode::BAD_REQUEST,
            Self::NeedsToken => StatusCode::UNAUTHORIZED,
            Self::ReadOnly | Self::Foreign => StatusCode::FORBIDDEN,
            Self::NotFound => StatusCode::NOT_FOUND,
            Self::WrongMethod => StatusCode::METHOD_NOT_ALLOWED,
            Self::Stalled => StatusCode::REQUEST_TIMEOUT,
            Self::Conflict => StatusCode::CONFLICT,
            Self::Unreadable => StatusCode::GONE,
            Self::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            Self::BadRange => StatusCode::RANGE_NOT_SATISFIABLE,
            Self::TooSlow => StatusCode::UNPROCESSABLE_ENTITY,
            Self::Busy => StatusCode::TOO_MANY_REQUESTS,
            Self::Internal => StatusCode::INTERNAL_SERVER_ERROR,
        }
    }

    pub fn because(self, error: impl ToString) -> Fault {
        Fault { error: error.to_string(), code: self }
    }
}

/// The body of every error.
#[derive(Debug, Serialize, ToSchema)]
pub(crate) struct Fault {
    /// The cause and the fix, for a person.
    pub error: String,
    code: Code,
}

impl IntoResponse for Fault {
    fn into_response(self) -> Response {
        let hint = match self.code {
            Code::NeedsToken => Some([(header::WWW_AUTHENTICATE, "Bearer")]),
            Code::Busy => Some([(header::RETRY_AFTER, "2")]),
            Code::Internal => {
                tracing::error!("{}", self.error);
                None
            }
            _ => None,
        };
        (self.code.status(), hint, Json(self)).into_response()
    }
}

impl From<earmark_engine::Error> for Fault {
    fn from(error: earmark_engine::Error) -> Self {
        let code = match error.kind() {
            ErrorKind::Usage => Code::BadRequest,
            ErrorKind::Unknown => Code::NotFound,
            ErrorKind::Conflict => Code::Conflict,
            ErrorKind::NotHeard | ErrorKind::NotCut => Code::Unreadable,
            ErrorKind::TooLarge => Code::TooLarge,
            ErrorKind::Busy => Code::Busy,
            _ => Code::Internal,
        };
        code.because(error)
    }
}

impl From<archive::Error> for Fault {
    fn from(error: archive::Error) -> Self {
        earmark_engine::Error::from(error).into()
    }
}

impl From<TermError> for Fault {
    fn from(error: TermError) -> Self {
        Code::BadRequest.because(error)
    }
}

impl From<std::io::Error> for Fault {
    fn from(error: std::io::Error) -> Self {
        Code::Internal.because(format!("cannot use a temporary file: {error}"))
    }
}

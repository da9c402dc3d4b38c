//! Answers that are saved as files.

use axum::http::{HeaderName, header};
use axum::response::{IntoResponse, Response};
use earmark_engine::table;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;

use super::filter::Searched;

pub(super) fn saved_as(name: &str, media_type: &str) -> [(HeaderName, String); 2] {
    let plain = name.replace(|c: char| !c.is_ascii_alphanumeric() && !"-_.".contains(c), "_");
    let disposition = format!(
        "attachment; filename=\"{plain}\"; filename*=UTF-8''{}",
        utf8_percent_encode(name, NON_ALPHANUMERIC)
    );
    [(header::CONTENT_TYPE, media_type.to_owned()), (header::CONTENT_DISPOSITION, disposition)]
}

/// A CSV file that is being made.
pub(super) struct Sheet(String);

impl Sheet {
    /// For records of type `R`. Without the byte order mark, Excel would garble Japanese and Korean.
    pub fn of<R: Serialize + Default>() -> Self {
        Self(format!("\u{feff}{}\r\n", table::csv_header::<R>()))
    }

    pub fn push(&mut self, record: &impl Serialize) {
        self.0.extend([&table::csv_row(record), "\r\n"]);
    }

    /// CSV has no place to say what was `searched`, so headers do, and the file's name.
    pub fn finish(self, stem: &str, searched: &Searched) -> Response {
        let Searched { hours, cautions, unread, .. } = searched;
        let name = if unread.is_empty() { format!("{stem}.csv") } else { format!("{stem}-incomplete.csv") };
        let scope = [
            ("earmark-hours", hours.to_string()),
            ("earmark-cautions", cautions.len().to_string()),
            ("earmark-unread", unread.len().to_string()),
        ];
        (saved_as(&name, "text/csv; charset=utf-8"), scope, self.0).into_response()
    }
}

//! Answers that are saved as files.

use axum::http::{HeaderName, header};
use axum::response::{IntoResponse, Response};
use earmark_engine::table;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;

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

    /// CSV has no place to say that recordings were `unread`, so the file's name and a header do.
    pub fn finish(self, stem: &str, unread: usize) -> Response {
        let name = if unread > 0 { format!("{stem}-incomplete.csv") } else { format!("{stem}.csv") };
        (saved_as(&name, "text/csv; charset=utf-8"), [("earmark-unread", unread.to_string())], self.0)
            .into_response()
    }
}

//! The web page's files, which are built into the program.

use axum::http::{HeaderMap, Method, StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};

use crate::fault::{Code, Reply};

#[derive(rust_embed::Embed)]
#[folder = "web"]
struct Files;

pub(crate) async fn file(method: Method, uri: Uri, headers: HeaderMap) -> Reply<Response> {
    let name =
        Some(uri.path().trim_start_matches('/')).filter(|name| !name.is_empty()).unwrap_or("index.html");
    let missing = || {
        Code::NotFound
            .because("there is nothing here; the page is at /, and /api/openapi.json describes the API")
    };
    let file = Files::get(name).filter(|_| method.is_safe()).ok_or_else(missing)?;
    let tag = format!(
        "\"{:016x}\"",
        u64::from_le_bytes(*file.metadata.sha256_hash().first_chunk().expect("it has 32 bytes"))
    );
    let known = [
        (header::ETAG, &*tag),
        (header::CACHE_CONTROL, "no-cache"),
        (header::CONTENT_TYPE, file.metadata.mimetype()),
    ];
    Ok(match headers.get(header::IF_NONE_MATCH).is_some_and(|theirs| *theirs == tag) {
        true => (StatusCode::NOT_MODIFIED, known).into_response(),
        false => (known, file.data.clone()).into_response(),
    })
}

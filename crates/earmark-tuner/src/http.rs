//! Requests, and their faults in plain words.

use std::io::Read;

use reqwest::Url;
use reqwest::blocking::{Client, Response};

use crate::PATIENCE;

/// In bytes: a segment of the richest television.
const LARGEST_BODY: u64 = 128 << 20;

#[derive(Clone)]
pub(crate) struct Http {
    client: Client,
    /// Its password goes to its own origin, and to no other that a playlist names.
    home: Url,
}

impl Http {
    pub fn new(home: &Url) -> Result<Self, String> {
        // A blocking client's timeout is for each read, and so suits a body that never ends.
        let builder =
            Client::builder().timeout(PATIENCE).user_agent(concat!("earmark/", env!("CARGO_PKG_VERSION")));
        let client =
            builder.referer(false).http1_title_case_headers().build().map_err(|error| describe(&error))?;
        Ok(Self { client, home: home.clone() })
    }

    pub fn get(&self, url: &Url, headers: &[(&str, &str)]) -> Result<Response, String> {
        if !matches!(url.scheme(), "http" | "https") {
            return Err(format!(
                "its playlist names a {}: address, and may name only http and https",
                url.scheme()
            ));
        }
        let mut url = url.clone();
        if url.origin() == self.home.origin() && url.username().is_empty() {
            let _ = url.set_username(self.home.username()).and(url.set_password(self.home.password()));
        }
        let host = url.host_str().unwrap_or_default().to_owned();
        let request =
            headers.iter().fold(self.client.get(url), |request, (name, value)| request.header(*name, *value));
        let response =
            request.send().map_err(|error| format!("{host}: {}", describe(&error.without_url())))?;
        match response.status() {
            status if status.is_success() => Ok(response),
            status => Err(format!("{host} answered {status}")),
        }
    }

    /// A whole body, or the given bytes of it.
    pub fn bytes(&self, url: &Url, range: Option<(u64, u64)>) -> Result<Vec<u8>, String> {
        let header =
            range.map(|(start, length)| format!("bytes={start}-{}", start.saturating_add(length.max(1) - 1)));
        let mut response = self.get(url, header.as_deref().map(|range| ("Range", range)).as_slice())?;
        // A server may ignore the range, and send it all.
        let (start, length) = range.filter(|_| response.status() == 200).unwrap_or((0, LARGEST_BODY));
        let mut bytes = Vec::new();
        std::io::copy(&mut response.by_ref().take(start), &mut std::io::sink())
            .and_then(|_| response.take(length.min(LARGEST_BODY)).read_to_end(&mut bytes))
            .map_err(|error| describe(&error))?;
        Ok(bytes)
    }
}

/// The innermost cause of `error`, which is the plainest, and holds no URL.
pub fn describe(error: &(dyn std::error::Error + 'static)) -> String {
    let innermost =
        std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error).to_string();
    if innermost.contains("timed out") {
        format!("nothing came for {} s", PATIENCE.as_secs())
    } else {
        innermost
    }
}

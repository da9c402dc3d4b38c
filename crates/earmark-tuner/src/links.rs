//! Tells media from playlists, by content, since servers label both wrongly; and reads `.pls` and `.m3u`.

use std::io::{Cursor, Read};

use reqwest::Url;

use crate::describe;

/// In bytes. A day of HLS has a tenth of it.
const LARGEST_PLAYLIST: u64 = 16 << 20;
/// Bytes that show whether something is text.
const GLANCE: u64 = 64;

pub(crate) enum Content {
    Media(Box<dyn Read + Send>),
    Hls(String),
    Links(String),
}

pub(crate) fn sort(mut body: impl Read + Send + 'static) -> Result<Content, String> {
    let mut start = Vec::new();
    body.by_ref().take(GLANCE).read_to_end(&mut start).map_err(|error| describe(&error))?;
    let glimpse = encoding_rs::UTF_8.decode(&start).0.trim_start().to_lowercase();
    let is_text = !glimpse.contains(|c: char| c.is_control() && !c.is_whitespace());
    let whole = Cursor::new(start).chain(body);
    if is_text && glimpse.starts_with('<') {
        return Err("it is a web page; give the address of the stream itself".to_owned());
    }
    // A stream may be joined in the midst of a frame, and the filling of a silent one can pass for text.
    if !is_text || !(glimpse.starts_with(['#', '[', '/']) || glimpse.contains("://")) {
        return Ok(Content::Media(Box::new(whole)));
    }
    let text = read_text(whole)?;
    Ok(if text.contains("#EXT-X-") { Content::Hls(text) } else { Content::Links(text) })
}

pub(crate) fn read_text(body: impl Read) -> Result<String, String> {
    let mut bytes = Vec::new();
    match body.take(LARGEST_PLAYLIST + 1).read_to_end(&mut bytes).map_err(|error| describe(&error))? as u64 {
        ..=LARGEST_PLAYLIST => Ok(encoding_rs::UTF_8.decode(&bytes).0.trim_start().to_owned()),
        _ => Err(format!("its playlist is over {} MB", LARGEST_PLAYLIST >> 20)),
    }
}

/// The http and https addresses in a playlist. Relative ones need a `base`.
pub(crate) fn entries(text: &str, base: Option<&Url>) -> Vec<Url> {
    let is_pls = text.to_lowercase().contains("[playlist]");
    let entry = |line: &str| {
        let address = match line.split_once('=') {
            Some((key, value)) if is_pls && key.to_lowercase().starts_with("file") => value.trim(),
            _ if is_pls || line.is_empty() || line.starts_with('#') => return None,
            _ => line,
        };
        Url::options()
            .base_url(base)
            .parse(address)
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"))
    };
    text.split(['\n', '\r']).map(str::trim).filter_map(entry).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn playlists_give_only_web_addresses() {
        let cases = [
            (
                "\u{feff}[Playlist]\r\nNumberOfEntries=2\r\nFile1 = http://a/1?b=c\r\nTitle1=x\r\nfile2=/2",
                "http://a/1?b=c http://home/2",
            ),
            ("\n#EXTM3U\n#EXTINF:-1,News\nHTTPS://a/live\n\n", "https://a/live"),
            ("http://a/live", "http://a/live"),
            ("#EXTM3U\nfile:///etc/passwd\nconcat:a|b\nalsa:default\n/etc/passwd", "http://home/etc/passwd"),
        ];
        for (text, wanted) in cases {
            let Ok(Content::Links(text)) = sort(text.as_bytes()) else { panic!("{text}") };
            let found = entries(&text, Url::parse("http://home/list").ok().as_ref());
            assert_eq!(Vec::from_iter(found.iter().map(Url::as_str)).join(" "), wanted);
        }
    }
}

//! Where a broadcast comes from.

use std::fmt;
use std::path::{Path, PathBuf};

use earmark_audio::Source;
use reqwest::Url;

/// ffmpeg's names for the kinds of device that capture sound.
const DEVICES: [&str; 7] = ["alsa", "pulse", "jack", "oss", "sndio", "avfoundation", "dshow"];

/// Where a broadcast comes from. It displays without any password or query, since either may be a secret.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Address {
    /// A stream, or a playlist of any kind.
    Http(Url),
    /// Any other URL that ffmpeg reads.
    Other(Source),
    /// A `.pls` or `.m3u` file that names streams.
    Links(PathBuf),
    /// The kind of a capture device, and its name.
    Device(String, String),
    /// A file or a named pipe, which is read once.
    File(PathBuf),
    /// Standard input.
    Stdin,
}

impl Address {
    /// Reads a URL, `-`, a device such as `alsa:default`, or a path, which may be relative to `folder`.
    pub fn parse(text: &str, folder: &Path) -> Result<Self, String> {
        let text = text.trim();
        match Source::parse(text) {
            Source::Stdin => Ok(Self::Stdin),
            // No error repeats the address, since a mistyped one cannot be told from its secrets.
            Source::Url(url) if url.starts_with("http://") || url.starts_with("https://") => {
                Url::parse(&url).map(Self::Http).map_err(|error| {
                    format!("the address is not a URL ({error}); in a password, write # as %23, / as %2F and ? as %3F")
                })
            }
            Source::Url(url) => match url.split("://").next().unwrap_or_default() {
                "rtmp" | "rtmps" | "rtsp" => Ok(Self::Other(Source::Url(url))),
                scheme => Err(format!("{scheme}:// is not supported; use http, https, rtmp, rtmps or rtsp")),
            },
            Source::File(path) => {
                let path = folder.join(path);
                let ends_in =
                    |ending: &str| path.extension().is_some_and(|its| its.eq_ignore_ascii_case(ending));
                match text.split_once(':').map(|(kind, name)| (kind.to_lowercase(), name)) {
                    Some((kind, name)) if DEVICES.contains(&&*kind) => {
                        Ok(Self::Device(kind, name.to_owned()))
                    }
                    _ if !path.exists() || path.is_dir() => Err(format!(
                        "{:?} is not a stream; give a URL that starts with http:// or https://, a device such as alsa:default, a file, or -",
                        text.rsplit('@').next().and_then(|rest| rest.split('?').next()).unwrap_or_default()
                    )),
                    _ if ["pls", "m3u", "m3u8"].into_iter().any(ends_in) => Ok(Self::Links(path)),
                    _ => Ok(Self::File(path)),
                }
            }
        }
    }

    /// Whether opening it again may give something new.
    pub fn may_return(&self) -> bool {
        !matches!(self, Self::File(path) if path.is_file()) && *self != Self::Stdin
    }

    /// Whether it is a file or a pipe, whose end is no fault.
    pub fn is_finite(&self) -> bool {
        matches!(self, Self::File(_) | Self::Stdin)
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Http(url) => write!(f, "{}{}", url.origin().ascii_serialization(), url.path()),
            Self::Other(source) => f.write_str(source.to_string().split('?').next().unwrap_or_default()),
            Self::Links(path) | Self::File(path) => path.display().fmt(f),
            Self::Device(kind, name) => write!(f, "{kind}:{name}"),
            Self::Stdin => f.write_str("-"),
        }
    }
}

impl fmt::Debug for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.to_string(), f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_secret_is_shown_whether_or_not_the_address_is_good() {
        let cases = [
            ("HTTP://me:secret@host:8000/live?token=secret", Some("http://host:8000/live")),
            ("rtsp://me:secret@host/1?key=secret", Some("rtsp://me:***@host/1")),
            ("ALSA:hw:1,0", Some("alsa:hw:1,0")),
            ("http://me:secret#1@host/live", None),
            ("me:secret@host/live", None),
            ("srt://host:9000?passphrase=secret", None),
            ("https://host:80a/x?token=secret", None),
            ("host/x?token=secret", None),
            ("file:///etc/passwd", None),
            ("lavfi:movie=private.mp4", None),
        ];
        for (typed, shown) in cases {
            let read = Address::parse(typed, Path::new("")).map(|address| address.to_string());
            assert!(read.as_deref().ok() == shown && !format!("{read:?}").contains("secret"), "{read:?}");
        }
    }
}

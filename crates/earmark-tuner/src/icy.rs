//! Takes ICY metadata out of a stream. After each so many bytes of audio come a length, in sixteens, and that much text.

use std::io::{self, Read};
use std::sync::Arc;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use reqwest::blocking::Response;

/// What is told of a stream's titles.
#[derive(Clone)]
pub struct TitleObserver {
    /// The code of the station's language, if it is known. Titles are short, so their encoding needs the hint.
    pub language: Option<String>,
    /// Is given each title.
    pub tell: Arc<dyn Fn(String) + Send + Sync>,
}

pub(crate) struct Stripper<R> {
    inner: R,
    interval: usize,
    /// Bytes of audio before the next metadata.
    left: usize,
    titles: TitleObserver,
}

impl Stripper<Response> {
    pub fn new(response: Response, titles: TitleObserver) -> Self {
        let stated =
            response.headers().get("icy-metaint").and_then(|it| it.to_str().ok()?.trim().parse().ok());
        let interval = stated.filter(|&bytes| bytes > 0).unwrap_or(usize::MAX);
        Self { inner: response, interval, left: interval, titles }
    }
}

impl<R: Read> Read for Stripper<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.left == 0 {
            let (mut sixteens, mut metadata) = ([0], Vec::new());
            if self.inner.read(&mut sixteens)? == 0 {
                return Ok(0);
            }
            self.inner.by_ref().take(16 * u64::from(sixteens[0])).read_to_end(&mut metadata)?;
            title_in(&metadata, self.titles.language.as_deref()).into_iter().for_each(&*self.titles.tell);
            self.left = self.interval;
        }
        let wanted = buffer.len().min(self.left);
        let count = self.inner.read(&mut buffer[..wanted])?;
        self.left -= count;
        Ok(count)
    }
}

fn title_in(metadata: &[u8], language: Option<&str>) -> Option<String> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(metadata, true);
    let domain = match language {
        Some("ja") => Some(&b"jp"[..]),
        Some("ko") => Some(&b"kr"[..]),
        _ => None,
    };
    let text = detector.guess(domain, Utf8Detection::Allow).decode(metadata).0;
    Some(text.split_once("StreamTitle='")?.1.split_once("';")?.0.trim().to_owned())
}

#[cfg(test)]
mod tests {
    use std::sync::Mutex;

    use super::*;

    #[test]
    fn metadata_never_reaches_the_audio_and_titles_are_readable() {
        let cases = [
            (encoding_rs::UTF_8, None, "It's Beyoncé"),
            (encoding_rs::WINDOWS_1252, None, "Café de l'été"),
            (encoding_rs::SHIFT_JIS, None, "朝のニュースです"),
            (encoding_rs::EUC_KR, Some("ko"), "아침 뉴스"),
        ];
        let mut rng = fastrand::Rng::with_seed(0);
        for (encoding, language, title) in cases {
            let (audio, interval): (Vec<_>, _) = ((0..5000).map(|_| rng.u8(..)).collect(), rng.usize(1..900));
            let mut text = encoding.encode(&format!("StreamTitle='{title}';StreamUrl='';")).0.to_vec();
            text.resize(text.len().next_multiple_of(16), 0);
            let mut sent = Vec::new();
            for (at, part) in audio.chunks(interval).enumerate().map(|(at, part)| (at, part.to_vec())) {
                let metadata = match at {
                    0 => Vec::new(),
                    1 => [&[text.len() as u8 / 16], &text[..]].concat(),
                    2 => [vec![1], (0..16).map(|_| rng.u8(..)).collect()].concat(),
                    _ => vec![0],
                };
                sent.extend([metadata, part].concat());
            }
            let (told, mut heard) = (Arc::new(Mutex::new(Vec::new())), Vec::new());
            let ours = told.clone();
            let tell = Arc::new(move |title| ours.lock().unwrap().push(title));
            let titles = TitleObserver { language: language.map(String::from), tell };
            Stripper { inner: &sent[..], interval, left: interval, titles }.read_to_end(&mut heard).unwrap();
            assert!(heard == audio);
            assert_eq!(*told.lock().unwrap(), [title]);
        }
    }
}

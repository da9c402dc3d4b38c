//! NIST's list of a system's hits.

use std::collections::HashMap;

use earmark_audio::Span;
use serde::{Deserialize, Serialize};

use crate::detections::read_score;
use crate::nist::{channel_number, same_name, span_of};
use crate::{Detection, Error, nist_name};

#[derive(Serialize, Deserialize)]
#[serde(rename = "kwslist")]
struct Document {
    #[serde(rename = "@kwlist_filename")]
    kwlist_filename: String,
    #[serde(rename = "@language", default)]
    language: String,
    #[serde(rename = "@system_id", default)]
    system_id: String,
    #[serde(default)]
    detected_kwlist: Vec<Hits>,
}

#[derive(Serialize, Deserialize)]
struct Hits {
    #[serde(rename = "@kwid")]
    kwid: String,
    #[serde(rename = "@search_time", default)]
    search_time: String,
    #[serde(rename = "@oov_count", default)]
    oov_count: String,
    #[serde(default)]
    kw: Vec<Hit>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Hit {
    #[serde(rename = "@file")]
    file: String,
    #[serde(rename = "@channel")]
    channel: String,
    #[serde(rename = "@tbeg")]
    start: String,
    #[serde(rename = "@dur")]
    length: String,
    #[serde(rename = "@score")]
    score: String,
    #[serde(rename = "@decision")]
    decision: String,
}

pub(crate) fn read(text: &str) -> Result<Vec<Detection>, String> {
    let document: Document =
        quick_xml::de::from_str(text).map_err(|error| format!("not a NIST kwslist ({error})"))?;
    let detection = |kwid: &str, hit: &Hit| {
        let is_accepted = match &*hit.decision.trim().to_uppercase() {
            "YES" => true,
            "NO" => false,
            other => return Err(format!("{other:?} is not a decision; write YES or NO")),
        };
        let (term, recording, channel) =
            (kwid.to_owned(), hit.file.clone(), Some(channel_number(&hit.channel)?));
        Ok(Detection {
            term,
            is_id: true,
            recording,
            channel,
            span: span_of(&hit.start, &hit.length)?,
            score: read_score(&hit.score)?,
            is_accepted,
        })
    };
    let all =
        document.detected_kwlist.iter().flat_map(|hits| hits.kw.iter().map(move |hit| (&hits.kwid, hit)));
    all.map(|(kwid, hit)| detection(kwid, hit).map_err(|problem| format!("in the hits of {kwid}: {problem}")))
        .collect()
}

/// Gathers hits, since a kwslist has them by term.
#[derive(Default)]
pub struct KwslistWriter {
    hits: HashMap<String, Vec<Hit>>,
    /// The recording that each name stands for.
    recordings: HashMap<String, String>,
}

/// XML has no way to write most control characters.
fn legal(text: &str) -> String {
    text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), "\u{fffd}")
}

impl KwslistWriter {
    /// Takes a hit of the term whose text is `term`. Two recordings cannot share a name.
    pub fn push(
        &mut self,
        term: &str,
        recording: &str,
        span: Span,
        score: f32,
        is_accepted: bool,
    ) -> Result<(), Error> {
        let name = legal(&nist_name(recording));
        let known = self.recordings.entry(name.clone()).or_insert_with(|| recording.to_owned());
        if known != recording {
            return Err(same_name(known, recording));
        }
        let millis = span.end.millis() - span.start.millis();
        self.hits.entry(term.to_owned()).or_default().push(Hit {
            file: name,
            channel: "1".to_owned(),
            start: format!("{:.3}", span.start.seconds()),
            length: format!("{:.3}", millis as f64 / 1000.0),
            score: format!("{score:.3}"),
            decision: if is_accepted { "YES" } else { "NO" }.to_owned(),
        });
        Ok(())
    }

    /// The XML, with an entry for each id and text of `terms`. They share the `seconds` taken equally.
    pub fn finish(
        self,
        terms: &[(String, String)],
        kwlist_filename: &str,
        language: &str,
        seconds: f64,
    ) -> String {
        let hits = |(id, text): &(String, String)| Hits {
            kwid: legal(id),
            search_time: format!("{:.6}", seconds / terms.len() as f64),
            oov_count: "NA".to_owned(),
            kw: self.hits.get(text).cloned().unwrap_or_default(),
        };
        let document = Document {
            kwlist_filename: legal(kwlist_filename),
            language: language.to_owned(),
            system_id: concat!("earmark ", env!("CARGO_PKG_VERSION")).to_owned(),
            detected_kwlist: terms.iter().map(hits).collect(),
        };
        let mut xml = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n".to_owned();
        let mut serializer = quick_xml::se::Serializer::new(&mut xml);
        serializer.indent(' ', 2);
        document.serialize(serializer).expect("a kwslist is plain text");
        xml
    }
}

//! NIST's list of terms, in which each has an id.

use std::path::Path;

use serde::Deserialize;

use crate::Error;
use crate::keyword_file::read_text;

/// The terms of a NIST kwlist file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Kwlist {
    /// Each term's id and text, in the file's order.
    pub terms: Vec<(String, String)>,
}

#[derive(Deserialize)]
struct Document {
    #[serde(default)]
    kw: Vec<Entry>,
}

#[derive(Deserialize)]
struct Entry {
    #[serde(rename = "@kwid")]
    kwid: String,
    kwtext: String,
}

impl Kwlist {
    /// Reads a keyword file, and returns nothing if it is not XML.
    pub fn read(path: &Path) -> Result<Option<Self>, Error> {
        Self::parse(&read_text(path)?, &path.display().to_string())
    }

    pub(crate) fn parse(text: &str, name: &str) -> Result<Option<Self>, Error> {
        if !text.trim_start().starts_with('<') {
            return Ok(None);
        }
        let refuse = |cause: &dyn std::fmt::Display| {
            let shape = r#"<kw kwid="ID"><kwtext>TERM</kwtext></kw>"#;
            Error::new(format!("{name}: not a NIST kwlist ({cause}); it must be UTF-8, and hold {shape}"))
        };
        let document: Document = quick_xml::de::from_str(text).map_err(|error| refuse(&error))?;
        if document.kw.is_empty() {
            return Err(refuse(&"it has no terms"));
        }
        let term = |entry: Entry| (entry.kwid, entry.kwtext.split_whitespace().collect::<Vec<_>>().join(" "));
        Ok(Some(Self { terms: document.kw.into_iter().map(term).collect() }))
    }
}

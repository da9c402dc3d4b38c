//! Keywords that were taught by voice. Their examples are kept whole, so that any method can learn from them.

use rusqlite::OptionalExtension;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use crate::disk::{seal, unseal};
use crate::{Archive, Error};

const FORMAT: u8 = 1;
const LONGEST_NAME: usize = 100;

/// A keyword that was taught by voice.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Voice {
    /// Without its `@`.
    pub name: String,
    /// What the lattice is searched for. There are none until the recogniser has heard its examples.
    pub spellings: Vec<String>,
    /// In the order in which they were added.
    pub examples: Vec<Example>,
}

/// One saying of a keyword.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Example {
    /// Where it came from.
    pub origin: String,
    /// At 16 kHz.
    pub samples: Vec<i16>,
    /// The code of its language, and the ways in which the recogniser heard it, once it has.
    pub heard: Option<(String, Vec<String>)>,
}

impl Voice {
    /// One with no examples yet. `name` may start with its `@`.
    pub fn new(name: &str) -> Result<Self, Error> {
        let name: String = name.trim().nfkc().collect();
        let name = name.strip_prefix('@').unwrap_or(&name);
        let is_plain = name.chars().all(|character| character.is_alphanumeric() || "-_".contains(character));
        if !is_plain || !(1..=LONGEST_NAME).contains(&name.chars().count()) {
            let rule = format!("use up to {LONGEST_NAME} letters, digits, - and _, with no spaces");
            return Err(Error::usage(format!("{name:?} cannot name a keyword; {rule}")));
        }
        Ok(Self { name: name.to_owned(), ..Self::default() })
    }
}

fn key(name: &str) -> Result<String, Error> {
    Ok(Voice::new(name)?.name.to_lowercase())
}

fn unknown(name: &str) -> Error {
    Error::usage(format!(
        "@{} has not been enrolled; `earmark enrol --list` shows those that have",
        name.trim_start_matches('@')
    ))
}

fn read(connection: &rusqlite::Connection, key: &str) -> Result<Option<Voice>, crate::error::Fault> {
    let columns = |row: &rusqlite::Row| <(String, String, Vec<u8>)>::try_from(row);
    let row = connection
        .query_row("SELECT name, spellings, examples FROM voices WHERE key = ?", [key], columns)
        .optional()?;
    let Some((name, spellings, examples)) = row else { return Ok(None) };
    let examples = unseal(FORMAT, &examples).map_err(|problem| {
        Error::usage(format!("the examples of @{name} are {problem}; upgrade or restore a backup, or remove it and enrol it again"))
    })?;
    Ok(Some(Voice { name, spellings: spellings.lines().map(str::to_owned).collect(), examples }))
}

impl Archive {
    /// The names of the keywords that were taught by voice, in order.
    pub fn voice_names(&self) -> Result<Vec<String>, Error> {
        self.read(|connection| {
            connection
                .prepare("SELECT name FROM voices ORDER BY key")?
                .query_map([], |row| row.get(0))?
                .collect()
        })
    }

    /// The one called `name`, in any letter case, if there is one.
    pub fn find_voice(&self, name: &str) -> Result<Option<Voice>, Error> {
        let key = key(name)?;
        self.read(|connection| Ok(read(connection, &key)))?.map_err(|fault| fault.at(self.path()))
    }

    /// Likewise, but it is an error if there is none.
    pub fn voice(&self, name: &str) -> Result<Voice, Error> {
        self.find_voice(name)?.ok_or_else(|| unknown(name))
    }

    /// Keeps `voice` in place of `before`, which is what was there. If it no longer is, nothing is changed.
    pub fn keep_voice(&self, voice: &Voice, before: Option<&Voice>) -> Result<(), Error> {
        let values =
            (key(&voice.name)?, &voice.name, voice.spellings.join("\n"), seal(FORMAT, &voice.examples));
        self.write(|connection| {
            if read(connection, &values.0)?.as_ref() != before {
                return Err(Error::usage(format!(
                    "@{} was changed meanwhile; enrol these examples again",
                    voice.name
                ))
                .into());
            }
            Ok(connection.execute("INSERT OR REPLACE INTO voices VALUES (?, ?, ?, ?)", values).map(drop)?)
        })
    }

    /// Forgets the one called `name`, and its examples.
    pub fn remove_voice(&self, name: &str) -> Result<(), Error> {
        let key = key(name)?;
        let count =
            self.write(|connection| Ok(connection.execute("DELETE FROM voices WHERE key = ?", [key])?))?;
        if count == 0 { Err(unknown(name)) } else { Ok(()) }
    }
}

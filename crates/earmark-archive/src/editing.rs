//! What users change: stations and times, aliases, and which recordings are kept.

use std::ffi::OsStr;
use std::sync::Arc;

use earmark_audio::Source;
use earmark_spot::{Aliases, Keyword};
use rusqlite::Connection;

use crate::catalogue::{self, location_of};
use crate::error::Fault;
use crate::media::{id_from, located};
use crate::{Archive, Archived, Error, tapes};

impl Archive {
    /// The recordings that `name` stands for: an id or its start, a URL, a path, or a folder that
    /// holds them. The media need not exist. A path takes in `superseded` ones only if asked. It is an
    /// error if there are none.
    pub fn named(&self, name: impl AsRef<OsStr>, superseded: bool) -> Result<Vec<Arc<Archived>>, Error> {
        let (text, source) = (name.as_ref().to_string_lossy(), Source::parse(&name));
        let select = |condition, value: &dyn rusqlite::ToSql| {
            self.read(|connection| catalogue::select(connection, condition, [value]))
        };
        let mut found = match &source {
            Source::File(path) if text.trim().is_empty() && !path.exists() => Vec::new(),
            Source::File(path) => {
                let path =
                    if path.is_dir() { path.canonicalize().unwrap_or(located(path)) } else { located(path) };
                let below = "location > ?1 AND location < unhex(hex(?1) || 'ffff')";
                let mut found = Vec::new();
                for path in self.within(&path).into_iter().chain([path]) {
                    found.extend(select("location = ?", &location_of(&Source::File(path.clone())))?);
                    found.extend(select(below, &location_of(&Source::File(path.join(""))))?);
                }
                found
            }
            _ => select("location = ?", &location_of(&source))?,
        };
        let has_any = !found.is_empty();
        found.retain(|recording| superseded || !recording.is_superseded);
        if !has_any && !source.is_regular_file() {
            found.extend(self.with_id(&text)?);
        }
        if found.is_empty() {
            return Err(Error::usage(match self.recall(&source, None)? {
                _ if has_any => {
                    format!("{source} has only superseded recordings; pass --superseded to take them")
                }
                Some(same) => format!(
                    "{source} is in the archive as {}; name that, or its id, {}",
                    same.source, same.id
                ),
                None => format!(
                    "{source} is not a path in the archive, nor six or more digits of an id; see `earmark list`"
                ),
            }));
        }
        Ok(found.into_iter().map(Arc::new).collect())
    }

    /// Forgets `recordings`, and deletes what was heard in them. Their media is never touched.
    /// It is an error if one is [held](Archive::hold).
    pub fn remove(&self, recordings: &[Arc<Archived>]) -> Result<(), Error> {
        self.write(|connection| {
            for recording in recordings {
                forget(connection, &recording.id)?;
                if let Some(sha256) = &recording.sha256 {
                    // The ids of a file's other tracks start with that of its first.
                    let unused = "DELETE FROM files WHERE sha256 = ?1
                        AND NOT EXISTS (SELECT * FROM recordings WHERE id >= ?2 AND id < ?2 || '~')";
                    connection.execute(unused, [sha256, &id_from(sha256, 1)])?;
                }
            }
            Ok(())
        })?;
        self.sweep()?;
        self.finish_index()
    }

    /// Saves the station and time of each of `recordings`.
    pub fn edit(&self, recordings: &[Archived]) -> Result<(), Error> {
        self.write(|connection| {
            for Archived { id, station, aired, .. } in recordings {
                catalogue::set_station(connection, id, station.as_deref())?;
                catalogue::set_aired(connection, id, aired.as_ref())?;
            }
            Ok(())
        })
    }

    /// The saved aliases.
    pub fn saved_aliases(&self) -> Result<Aliases, Error> {
        self.read(read_aliases)
    }

    /// Those, and as the aliases of each `@NAME`, the spellings of the keywords that were taught by voice.
    pub fn aliases(&self) -> Result<Aliases, Error> {
        self.read(|connection| {
            let (mut aliases, mut select) =
                (read_aliases(connection)?, connection.prepare_cached("SELECT name, spellings FROM voices")?);
            for row in select.query_map([], |row| <(String, String)>::try_from(row))? {
                let (name, spellings) = row?;
                spellings.lines().for_each(|spelling| aliases.add(&format!("@{name}"), spelling));
            }
            Ok(aliases)
        })
    }

    /// Saves the aliases of `keywords`, beside any that their terms have.
    pub fn add_aliases(&self, keywords: &[Keyword]) -> Result<(), Error> {
        self.write(|connection| {
            let mut saved = read_aliases(connection)?;
            for keyword in keywords {
                let term =
                    saved.of(keyword.label()).next().map_or(keyword.label(), |(term, _)| term).to_owned();
                for alias in keyword.aliases() {
                    if connection.execute("INSERT OR IGNORE INTO aliases VALUES (?, ?)", (&term, alias))? > 0
                    {
                        saved.add(&term, alias);
                    }
                }
            }
            Ok(())
        })
    }

    /// Forgets the aliases that are named in `term = alias | alias`, or all those of a bare `term`.
    pub fn remove_aliases(&self, text: &str) -> Result<(), Error> {
        let (term, unwanted) = Aliases::split(text);
        self.write(|connection| {
            let all = read_aliases(connection)?;
            let saved: Vec<_> = all
                .of(term)
                .flat_map(|(term, aliases)| aliases.iter().map(move |alias| (term, alias)))
                .collect();
            let is_same = |a: &str, b: &str| a.to_lowercase() == b.to_lowercase();
            let unknown =
                unwanted.iter().find(|unwanted| saved.iter().all(|(_, alias)| !is_same(alias, unwanted)));
            if saved.is_empty() || unknown.is_some() {
                let what = unknown.map_or("aliases".to_owned(), |alias| format!("alias {alias:?}"));
                let message =
                    format!("{:?} has no saved {what}; `earmark alias list` shows them all", term.trim());
                return Err(Error::usage(message).into());
            }
            for (term, alias) in saved {
                if unwanted.is_empty() || unwanted.iter().any(|unwanted| is_same(alias, unwanted)) {
                    connection.execute("DELETE FROM aliases WHERE term = ? AND alias = ?", (term, alias))?;
                }
            }
            Ok(())
        })
    }
}

/// Drops the recording `id` from the catalogue, unless it is held.
pub(crate) fn forget(connection: &Connection, id: &str) -> Result<(), Fault> {
    tapes::forget(connection, id)?;
    catalogue::trash_lattice_of(connection, id)?;
    Ok(connection.execute("DELETE FROM recordings WHERE id = ?", [id]).map(drop)?)
}

fn read_aliases(connection: &Connection) -> rusqlite::Result<Aliases> {
    let (mut select, mut aliases) =
        (connection.prepare_cached("SELECT term, alias FROM aliases ORDER BY rowid")?, Aliases::default());
    let mut rows = select.query([])?;
    while let Some(row) = rows.next()? {
        aliases.add(row.get_ref(0)?.as_str()?, row.get_ref(1)?.as_str()?);
    }
    Ok(aliases)
}

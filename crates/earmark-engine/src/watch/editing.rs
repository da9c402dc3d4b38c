//! Edits the watchlists in a plan's file, and leaves the rest of it as it was typed.

use std::fs;
use std::io::{self, Write};

use earmark_archive::is_same_station as is_same_name;
use earmark_spot::Aliases;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use toml_edit::{Array, DocumentMut, Item, Table, Value};
use utoipa::ToSchema;

use super::plan::Origin;
use super::plan_file::{LARGEST_FILE, WatchlistText, list, parse, plan_of, text_of};
use super::{Plan, comments};
use crate::{Error, ErrorKind};

/// A longer list gets a line for each item.
const MOST_ON_A_LINE: usize = 4;

/// What can be edited of a watchlist. Nothing in it names a file, an address or a command.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct WatchlistSettings {
    /// Its name.
    pub name: String,
    /// Words and phrases, with any aliases.
    #[serde(default)]
    pub terms: Vec<String>,
    /// Terms joined by operators.
    #[serde(default)]
    pub queries: Vec<String>,
    /// The names of its stations. With none, all.
    #[serde(default)]
    pub stations: Vec<String>,
    /// The lowest score that alerts.
    pub min_score: Option<f32>,
    /// How long a term rests after an alert, such as `10 min`.
    pub cool_down: Option<String>,
    /// Whether a story that had hits is told of when it ends.
    pub stories: Option<bool>,
    /// The names of its recipients. It may be null if the plan has at most one, who then gets its alerts.
    pub to: Option<Vec<String>>,
    /// Changes whenever the rest does. If an edit has one, it is refused unless that is still the watchlist's.
    pub revision: Option<String>,
}

/// A watchlist as its file has it.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[non_exhaustive]
pub struct FiledWatchlist {
    /// What can be edited.
    pub settings: WatchlistSettings,
    /// How many files of further terms it has.
    pub files: usize,
}

/// The watchlists of a plan, and what they may name.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[non_exhaustive]
pub struct Watchlists {
    /// In the file's order.
    pub watchlists: Vec<FiledWatchlist>,
    /// The names of the stations.
    pub stations: Vec<String>,
    /// The names of the recipients.
    pub recipients: Vec<String>,
    /// Whatever may keep terms from being found.
    pub cautions: Vec<String>,
}

/// Edits the file that a [`Plan`] was read from. A watch of that plan takes up each edit in a few seconds.
pub struct WatchlistEditor(Mutex<Origin>);

impl Plan {
    /// The editor of its file, if it was read from one.
    pub fn editor(&self) -> Option<WatchlistEditor> {
        self.origin.clone().map(|origin| WatchlistEditor(Mutex::new(origin)))
    }
}

impl From<WatchlistText> for FiledWatchlist {
    fn from(text: WatchlistText) -> Self {
        let WatchlistText { name, terms, queries, files, stations, min_score, cool_down, stories, to } = text;
        let ([terms, queries, stations, files], to) =
            ([terms, queries, stations, files].map(list), to.map(|to| list(Some(to))));
        let mut settings = WatchlistSettings {
            name,
            terms,
            queries,
            stations,
            min_score,
            cool_down,
            stories,
            to,
            revision: None,
        };
        let digest = Sha256::digest(serde_json::to_vec(&settings).expect("settings are plain data"));
        settings.revision = Some(digest[..8].iter().map(|byte| format!("{byte:02x}")).collect());
        Self { settings, files: files.len() }
    }
}

impl WatchlistEditor {
    /// What the file holds now. Terms get their `aliases`.
    pub fn read(&self, aliases: &Aliases) -> Result<Watchlists, Error> {
        let origin = &mut *self.0.lock();
        text_of(&origin.files[0])
            .and_then(|text| watchlists(&text, origin, aliases))
            .map_err(|it| unusable(origin, &it))
    }

    /// Puts `new` in place of the watchlist called `old`. With no `old` it is added, and with no `new` that is removed.
    /// The file is changed only if it is then a sound plan.
    pub fn replace(
        &self,
        old: Option<&str>,
        new: Option<&WatchlistSettings>,
        aliases: &Aliases,
    ) -> Result<Watchlists, Error> {
        let origin = &mut *self.0.lock();
        let text = text_of(&origin.files[0]).map_err(|it| unusable(origin, &it))?;
        let known = filed(&text).map_err(|it| unusable(origin, &it))?;
        let place_of = |name: &str| known.iter().position(|it| is_same_name(&it.settings.name, name));
        let unknown = |name| Error::new(ErrorKind::Unknown, format!("no watchlist has the name {name:?}"));
        let place = old.map(|name| place_of(name).ok_or_else(|| unknown(name))).transpose()?;
        let before = place.map(|place| &known[place].settings);
        if let Some(new) = new {
            let conflict = |problem: &str| {
                Err(Error::new(ErrorKind::Conflict, format!("the watchlist {:?} {problem}", new.name)))
            };
            if place_of(&new.name).is_some_and(|other| Some(other) != place) {
                return conflict("exists already; edit that, or choose another name");
            }
            if new.revision.is_some() && before.is_some_and(|before| before.revision != new.revision) {
                return conflict(
                    "has been changed by someone else; look at it again, and then make your edit",
                );
            }
        }
        let mut document: DocumentMut = text.parse().map_err(|_| unusable(origin, "it is not TOML"))?;
        let key = if document.contains_key("watchlists") { "watchlists" } else { "watchlist" };
        let mut tables = std::mem::take(&mut document[key]).into_array_of_tables().unwrap_or_default();
        let mut removed = None;
        match (place, new) {
            (Some(place), Some(new)) => {
                new.write(tables.get_mut(place).expect("it was read from there"), before)
            }
            (Some(place), None) => removed = Some(tables.remove(place)),
            (None, new) => tables.extend(new.map(WatchlistSettings::table)),
        }
        document[key] = Item::ArrayOfTables(tables);
        removed.inspect(|table| comments::keep_those_above(table, &mut document));
        let edited = document.to_string();
        if edited.len() as u64 > LARGEST_FILE {
            return Err(Error::new(
                ErrorKind::TooLarge,
                "the file of stations would be too large; remove some terms",
            ));
        }
        let watchlists = watchlists(&edited, origin, aliases).map_err(Error::usage)?;
        save(origin, &edited).map_err(|error| origin.refusal(&format!("cannot be written: {error}")))?;
        Ok(watchlists)
    }
}

impl WatchlistSettings {
    fn table(&self) -> Table {
        let mut table = Table::new();
        self.write(&mut table, None);
        table
    }

    fn values(&self) -> [(&'static str, Option<Value>); 8] {
        let unless_empty = |items: &[String]| (!items.is_empty()).then(|| array(items));
        [
            ("name", Some(self.name.trim().into())),
            ("terms", unless_empty(&self.terms)),
            ("queries", unless_empty(&self.queries)),
            ("stations", unless_empty(&self.stations)),
            ("min_score", self.min_score.map(|score| ((f64::from(score) * 1e6).round() / 1e6).into())),
            ("cool_down", self.cool_down.as_ref().map(Value::from)),
            ("stories", self.stories.map(Value::from)),
            ("to", self.to.as_deref().map(array)),
        ]
    }

    /// Only what differs from `before` is written, so that the rest keeps its comments.
    fn write(&self, table: &mut Table, before: Option<&Self>) {
        let (before, text) =
            (before.map(Self::values), |value: &Option<Value>| value.as_ref().map(Value::to_string));
        for (place, (key, value)) in self.values().into_iter().enumerate() {
            match value {
                _ if before.as_ref().is_some_and(|before| text(&before[place].1) == text(&value)) => {}
                Some(mut value) => {
                    let old = table.get(key).and_then(Item::as_value);
                    if let Some((old, new)) = old.and_then(Value::as_array).zip(value.as_array_mut()) {
                        comments::keep_those_among(old, new);
                    }
                    *value.decor_mut() = old.map(|old| old.decor().clone()).unwrap_or_default();
                    table[key] = Item::Value(value);
                }
                None => drop(table.remove(key)),
            }
        }
    }
}

fn array(items: &[String]) -> Value {
    let mut array = Array::from_iter(items);
    if items.len() > MOST_ON_A_LINE {
        array.iter_mut().for_each(|item| item.decor_mut().set_prefix("\n    "));
        array.set_trailing_comma(true);
        array.set_trailing("\n");
    }
    array.into()
}

fn filed(text: &str) -> Result<Vec<FiledWatchlist>, String> {
    Ok(parse(text)?.watchlist.into_iter().map(FiledWatchlist::from).collect())
}

fn watchlists(text: &str, origin: &mut Origin, aliases: &Aliases) -> Result<Watchlists, String> {
    let plan = plan_of(text, origin, aliases)?;
    Ok(Watchlists {
        watchlists: filed(text)?,
        stations: plan.stations.iter().map(|station| station.name.clone()).collect(),
        recipients: plan.recipients.keys().cloned().collect(),
        cautions: plan.cautions(),
    })
}

/// The file was sound when it was first read, so someone has edited it since.
fn unusable(origin: &Origin, problem: &str) -> Error {
    Error::new(ErrorKind::Conflict, format!("{}; mend that file first", origin.refusal(problem)))
}

/// In one step, and with the file's own permissions, since it may hold passwords.
fn save(origin: &Origin, text: &str) -> io::Result<()> {
    let path = fs::canonicalize(&origin.files[0])?;
    let permissions = fs::File::options().append(true).open(&path)?.metadata()?.permissions();
    let mut draft = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
    draft.write_all(text.as_bytes())?;
    draft.as_file().set_permissions(permissions).and_then(|()| draft.as_file().sync_all())?;
    Ok(draft.persist(path).map(drop)?)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::SpotOptions;

    const PLAN: &str = "# The desk\n[[watchlist]]\nname = 'Weather'\n# Why\nterms = ['rain'] # and why\nfile = 'more.txt'\n\n\
        [[station]]\nname = 'One'\nurl = 'http://me:secret@host/live'\n";

    #[test]
    fn an_edit_changes_only_what_it_is_about_and_a_bad_one_nothing() {
        let (folder, aliases) = (tempfile::tempdir().unwrap(), Aliases::default());
        let path = folder.path().join("stations.toml");
        fs::write(&path, PLAN).and_then(|()| fs::write(folder.path().join("more.txt"), "snow")).unwrap();
        let editor = Plan::read(&path, &aliases, &SpotOptions::default()).unwrap().editor().unwrap();
        let weather = editor.read(&aliases).unwrap().watchlists.remove(0).settings;
        let with = |name: &str, term: &str| WatchlistSettings {
            name: name.into(),
            terms: vec![term.into()],
            ..weather.clone()
        };

        editor.replace(Some("weather"), Some(&with("Weather", "hail")), &aliases).unwrap();
        let edited = PLAN.replace("['rain']", "[\"hail\"]");
        assert_eq!(fs::read_to_string(&path).unwrap(), edited);
        let refused = [
            (Some("Weather"), with("Weather", "fog"), ErrorKind::Conflict),
            (None, with("WEATHER", "fog"), ErrorKind::Conflict),
            (Some("Sport"), with("Sport", "golf"), ErrorKind::Unknown),
            (None, with("Sport", "golf*"), ErrorKind::Usage),
            (
                None,
                WatchlistSettings { to: Some(vec!["nobody".into()]), ..with("Sport", "golf") },
                ErrorKind::Usage,
            ),
        ];
        for (old, new, kind) in refused {
            assert_eq!(editor.replace(old, Some(&new), &aliases).unwrap_err().kind(), kind, "{new:?}");
        }
        let odd = "\"]] [[recipient]] command = ['x'] #";
        let added = editor.replace(None, Some(&with(odd, "golf")), &aliases).unwrap();
        assert!(added.watchlists[1].settings.name == odd && added.recipients.is_empty());
        editor.replace(Some(odd), None, &aliases).unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), edited);
        editor.replace(Some("Weather"), None, &aliases).unwrap();
        assert!(fs::read_to_string(&path).unwrap().starts_with("# The desk\n\n[[station]]"));
    }
}

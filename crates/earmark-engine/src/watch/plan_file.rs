//! Reads a plan from TOML.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use earmark_archive::{Retention, is_same_station, parse_zone};
use earmark_audio::Length;
use earmark_spot::{Aliases, Query, SpotOptions, read_keyword_file};
use serde::Deserialize;

use super::channels::{Channel, Mail};
use super::plan::{Origin, Plan, StationPlan, Watchlist, checked_name, refusal};
use crate::Error;

const MOST_STATIONS: usize = 500;
const MOST_WATCHLISTS: usize = 1000;
const TOP_KEYS: [&str; 6] = ["timezone", "keep_audio", "keep_words", "reserve", "metrics", "on_call"];
/// In bytes.
pub(super) const LARGEST_FILE: u64 = 16 << 20;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct FileText {
    timezone: Option<String>,
    keep_audio: Option<String>,
    keep_words: Option<String>,
    reserve: Option<String>,
    metrics: Option<String>,
    on_call: Option<Several>,
    mail: Option<Mail>,
    #[serde(default, alias = "stations")]
    station: Vec<StationText>,
    #[serde(default, alias = "watchlists")]
    pub watchlist: Vec<WatchlistText>,
    #[serde(default, alias = "recipients")]
    recipient: Vec<RecipientText>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct StationText {
    name: String,
    url: String,
    language: Option<String>,
    timezone: Option<String>,
    track: Option<NonZeroUsize>,
    #[serde(default)]
    video: bool,
    dead_air: Option<String>,
    down_after: Option<String>,
    window: Option<String>,
    keep_audio: Option<String>,
    keep_words: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct WatchlistText {
    pub name: String,
    pub terms: Option<Several>,
    pub queries: Option<Several>,
    #[serde(alias = "file")]
    pub files: Option<Several>,
    pub stations: Option<Several>,
    pub min_score: Option<f32>,
    pub cool_down: Option<String>,
    pub stories: Option<bool>,
    pub to: Option<Several>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RecipientText {
    name: String,
    webhook: Option<String>,
    slack: Option<String>,
    email: Option<Several>,
    command: Option<Vec<String>>,
    file: Option<PathBuf>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected text in quotes, or a list of it in brackets")]
pub(super) enum Several {
    One(String),
    List(Vec<String>),
}

pub(super) fn list(several: Option<Several>) -> Vec<String> {
    match several {
        Some(Several::One(one)) => vec![one],
        Some(Several::List(list)) => list,
        None => Vec::new(),
    }
}

fn duration(key: &str, text: &Option<String>) -> Result<Option<Duration>, String> {
    let read = |text: &String| {
        humantime::parse_duration(text.trim().to_lowercase().as_str()).map_err(|_| {
            format!("{key}: {text:?} is not a length of time; write \"30s\", \"5 min\", \"2h\" or \"30d\"")
        })
    };
    text.as_ref().map(read).transpose()
}

fn age(key: &str, text: Option<&String>) -> Result<Option<Duration>, String> {
    let lower = text.map(|text| text.trim().to_lowercase());
    // Taking months for minutes would delete nearly everything.
    let is_unclear = |text: &&String| text.split(|c: char| !c.is_alphabetic()).any(|unit| unit == "m");
    match lower.as_ref().filter(is_unclear) {
        Some(text) => Err(format!("{key}: {text:?} could be minutes or months; write \"min\" or \"months\"")),
        None => duration(key, &lower.filter(|text| text != "forever")),
    }
}

impl StationText {
    fn plan(&self, file: &FileText, folder: &Path) -> Result<StationPlan, String> {
        let mut plan = StationPlan::new(Some(&self.name), &self.url, folder)?;
        let (tuning, language) =
            (&mut plan.tuning, self.language.as_ref().filter(|it| !it.eq_ignore_ascii_case("auto")));
        (tuning.track, tuning.keeps_video) = (self.track.unwrap_or(tuning.track), self.video);
        tuning.language =
            language.map(|text| text.parse()).transpose().map_err(|error: Error| error.to_string())?;
        if let Some(zone) = self.timezone.as_ref().or(file.timezone.as_ref()) {
            tuning.zone = parse_zone(zone).map_err(|error| error.to_string())?;
        }
        plan.dead_air = duration("dead_air", &self.dead_air)?.unwrap_or(plan.dead_air);
        plan.down_after = duration("down_after", &self.down_after)?.unwrap_or(plan.down_after);
        plan.window = duration("window", &self.window)?.map(Length::from);
        let kept_audio = self.keep_audio.as_ref().or(file.keep_audio.as_ref());
        let words = age("keep_words", self.keep_words.as_ref().or(file.keep_words.as_ref()))?;
        let audio = age("keep_audio", kept_audio)?;
        if kept_audio.is_some() && words.is_some_and(|words| words < audio.unwrap_or(Duration::MAX)) {
            return Err(
                "keep_words is shorter than keep_audio, but audio cannot outlive its words".to_owned()
            );
        }
        Ok(StationPlan { retention: Retention { audio, words }, ..plan })
    }
}

impl RecipientText {
    fn channel(self, mail: Option<&Mail>, folder: &Path) -> Result<Channel, String> {
        match (self.webhook, self.slack, self.email, self.command, self.file) {
            (Some(url), None, None, None, None) => Channel::webhook(&url, false),
            (None, Some(url), None, None, None) => Channel::webhook(&url, true),
            (None, None, to @ Some(_), None, None) => Channel::email(mail, &list(to)),
            (None, None, None, Some(words), None) => Channel::command(words, folder),
            (None, None, None, None, Some(path)) => Ok(Channel::File(folder.join(path))),
            _ => Err("give it just one of webhook, slack, email, command and file".to_owned()),
        }
    }
}

/// The names among `known` that `typed` are, in any letter case.
fn resolve<'a>(
    typed: Vec<String>,
    known: impl Iterator<Item = &'a String> + Clone,
    kind: &str,
) -> Result<Vec<String>, String> {
    let find = |typed: String| {
        known
            .clone()
            .find(|name| is_same_station(name, &typed))
            .cloned()
            .ok_or_else(|| format!("no [[{kind}]] has the name {typed:?}"))
    };
    let mut names = typed.into_iter().map(find).collect::<Result<Vec<_>, _>>()?;
    names.sort();
    names.dedup();
    Ok(names)
}

impl WatchlistText {
    /// Its files of terms are added to those of `origin`.
    fn watchlist(
        self,
        plan: &Plan,
        aliases: &Aliases,
        folder: &Path,
        origin: &mut Origin,
    ) -> Result<Watchlist, String> {
        let paths: Vec<_> = list(self.files).iter().map(|path| folder.join(path)).collect();
        origin.files.extend(paths.clone());
        let filled = |texts| list(texts).into_iter().filter(|text| !text.trim().is_empty());
        let queries = || -> Result<Vec<_>, earmark_spot::Error> {
            let mut keywords =
                filled(self.terms).map(|text| aliases.keyword(&text)).collect::<Result<Vec<_>, _>>()?;
            for path in &paths {
                keywords.extend(read_keyword_file(path, aliases)?);
            }
            let lone = keywords.into_iter().map(|keyword| Ok(Query::from(keyword)));
            lone.chain(filled(self.queries).map(|text| Query::parse(&text, aliases))).collect()
        };
        let (queries, mut options) = (
            queries().map_err(|error| error.to_string().replace("`earmark search`", "`queries`"))?,
            origin.options.clone(),
        );
        if queries.is_empty() {
            return Err("it has no terms, queries or files".to_owned());
        }
        options.min_score = self.min_score.unwrap_or(options.min_score);
        let recipients = match self.to {
            // One client's alerts must not reach another by an oversight.
            None if plan.recipients.len() > 1 => {
                return Err("there are several recipients; name its own with to = [\"NAME\"]".to_owned());
            }
            None => plan.recipients.keys().cloned().collect(),
            to => resolve(list(to), plan.recipients.keys(), "recipient")?,
        };
        Ok(Watchlist {
            stations: resolve(list(self.stations), plan.stations.iter().map(|it| &it.name), "station")?,
            cool_down: duration("cool_down", &self.cool_down)?.unwrap_or_default(),
            sends_stories: self.stories.unwrap_or(true),
            recipients,
            ..Watchlist::new(checked_name(&self.name)?, queries, options)?
        })
    }
}

fn check_names<'a>(names: impl Iterator<Item = &'a String>, kind: &str, most: usize) -> Result<(), String> {
    let names: Vec<_> = names.collect();
    if names.len() > most {
        return Err(format!("there may be at most {most} [[{kind}]] tables"));
    }
    let twice = names
        .iter()
        .enumerate()
        .find(|&(at, name)| names[..at].iter().any(|other| is_same_station(name, other)));
    twice.map_or(Ok(()), |(_, name)| Err(format!("two [[{kind}]] tables have the name {name:?}")))
}

/// A fault is given by its line's number and not its text, which may hold a password.
pub(super) fn parse(text: &str) -> Result<FileText, String> {
    toml::from_str(text).map_err(|error| {
        let line = text[..error.span().map_or(0, |span| span.start)].matches('\n').count() + 1;
        match error
            .message()
            .trim()
            .rsplit_once(", expected ")
            .filter(|(found, _)| found.starts_with("invalid"))
        {
            Some((_, "a sequence")) => format!(
                "line {line}: expected a list in brackets, or a heading in double ones, as [[station]]"
            ),
            Some((_, "a string")) => {
                format!("line {line}: expected text in quotes, with its unit if it has one")
            }
            Some((_, wanted)) => format!("line {line}: expected {wanted}"),
            None => {
                let message = error.message().trim();
                let hint =
                    match TOP_KEYS.iter().any(|key| message.starts_with(&format!("unknown field `{key}`"))) {
                        true => "; it belongs at the top of the file, above every heading",
                        false if message.contains("duplicate key") => {
                            "; a key is set twice, or a heading lacks its double brackets"
                        }
                        false => "",
                    };
                format!("line {line}: {message}{hint}")
            }
        }
    })
}

pub(super) fn text_of(path: &Path) -> Result<String, String> {
    if path.metadata().is_ok_and(|file| file.len() > LARGEST_FILE) {
        return Err(format!(
            "it is over {} MB; keep long lists of terms in files of their own",
            LARGEST_FILE >> 20
        ));
    }
    let bytes = std::fs::read(path).map_err(|error| format!("cannot be read: {error}"))?;
    let (text, _, is_garbled) = encoding_rs::UTF_8.decode(&bytes);
    if is_garbled { Err("it is not UTF-8; save it as that".to_owned()) } else { Ok(text.into_owned()) }
}

/// The plan that the file of `origin` would be, if it held `text`.
pub(super) fn plan_of(text: &str, origin: &mut Origin, aliases: &Aliases) -> Result<Plan, String> {
    origin.files.truncate(1);
    let path = std::path::absolute(&origin.files[0]).map_err(|error| error.to_string())?;
    let (folder, mut file) = (path.parent().unwrap_or(&path), parse(text)?);
    check_names(file.station.iter().map(|it| &it.name), "station", MOST_STATIONS)?;
    check_names(file.watchlist.iter().map(|it| &it.name), "watchlist", MOST_WATCHLISTS)?;
    check_names(file.recipient.iter().map(|it| &it.name), "recipient", MOST_WATCHLISTS)?;
    if file.station.is_empty() {
        return Err("it has no [[station]]; each needs a name and a url".to_owned());
    }
    age("keep_audio", file.keep_audio.as_ref()).and(age("keep_words", file.keep_words.as_ref()))?;
    file.timezone.as_deref().map(parse_zone).transpose().map_err(|error| format!("timezone: {error}"))?;
    let station = |text: &StationText| {
        text.plan(&file, folder).map(Arc::new).map_err(|it| format!("station {:?}: {it}", text.name))
    };
    let mut plan = Plan::of(file.station.iter().map(station).collect::<Result<_, _>>()?, Vec::new());
    let recipient = |text: RecipientText| {
        let name = checked_name(&text.name)?;
        let channel =
            text.channel(file.mail.as_ref(), folder).map_err(|it| format!("recipient {name:?}: {it}"))?;
        Ok((name, channel))
    };
    plan.recipients = file.recipient.drain(..).map(recipient).collect::<Result<BTreeMap<_, _>, String>>()?;
    plan.on_call = match file.on_call {
        None => plan.recipients.keys().cloned().collect(),
        names => resolve(list(names), plan.recipients.keys(), "recipient")
            .map_err(|it| format!("on_call: {it}"))?,
    };
    for text in file.watchlist {
        let name = text.name.clone();
        let watchlist = text
            .watchlist(&plan, aliases, folder, origin)
            .map_err(|it| format!("watchlist {name:?}: {it}"))?;
        plan.watchlists.push(watchlist);
    }
    if let Some(text) = file.reserve {
        let size = text.parse::<bytesize::ByteSize>().ok().filter(|_| text.contains(char::is_alphabetic));
        plan.reserve =
            size.ok_or(format!("reserve: {text:?} is not a size; write \"500 MB\" or \"2 GB\""))?.as_u64();
    }
    let address = |text: String| {
        let read = text.trim().replace("localhost", "127.0.0.1").parse::<SocketAddr>();
        read.map_err(|_| format!("metrics: {text:?} is not an address; write \"127.0.0.1:9464\""))
    };
    Ok(Plan { metrics: file.metrics.map(address).transpose()?, origin: Some(origin.clone()), ..plan })
}

impl Origin {
    /// Reads the plan again. Whether or not that works, this then lists the files that it got as far as.
    pub(super) fn read(&mut self, aliases: &Aliases) -> Result<Plan, Error> {
        let plan = text_of(&self.files[0]).and_then(|text| plan_of(&text, self, aliases));
        plan.map_err(|problem| self.refusal(&problem))
    }

    pub(super) fn refusal(&self, problem: &str) -> Error {
        refusal(format!("{}: {problem}", self.files[0].display()))
    }
}

impl Plan {
    /// Reads the TOML file at `path`. Its terms get their `aliases`, and are matched by `options` except as it says.
    pub fn read(path: impl AsRef<Path>, aliases: &Aliases, options: &SpotOptions) -> Result<Self, Error> {
        Origin { files: vec![path.as_ref().to_owned()], options: options.clone() }.read(aliases)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const STATION: &str = "[[station]]\nname = 'One'\nurl = 'http://me:secret@host/live'\n";

    fn plan(text: &str) -> Result<Plan, Error> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, text.replace("STATION ", STATION).replace("; ", "\r\n")).unwrap();
        Plan::read(&file, &Aliases::default(), &SpotOptions::default())
    }

    #[test]
    fn a_plan_is_read_as_people_type_it() {
        let text = "\u{feff}keep_audio = '30 Days'; STATION keep_words = '6 months'; [[recipients]]; name = 'Desk'; file = 'a'; \
            [[watchlist]]; name = 'w'; terms = 'rain'; queries = ['', 'a NEAR/5s bank']; stations = 'ONE'";
        let Plan { stations, watchlists, on_call, .. } = plan(text).unwrap();
        let days = |age: Option<Duration>| age.unwrap().as_secs() / 86_400;
        assert_eq!((days(stations[0].retention.audio), days(stations[0].retention.words)), (30, 182));
        assert!(watchlists[0].covers("One") && watchlists[0].recipients == on_call && on_call == ["Desk"]);
        assert_eq!((watchlists[0].lone.len(), watchlists[0].joined.len()), (1, 1));
    }

    #[test]
    fn a_fault_is_named_and_no_password_is() {
        let two = "[[recipient]]; name = 'a'; file = 'a'; [[recipient]]; name = 'b'; file = 'b'";
        let cases = [
            ("", "no [[station]]"),
            ("station = 'http://me:secret@host/'", "line 1: expected a list"),
            ("[[station]]; name = 'a'; url = http://me:secret@host/", "line 3"),
            ("STATION STATION ", "two [[station]] tables"),
            ("STATION colour = 1", "line 4: unknown field `colour`"),
            ("STATION reserve = '1 GB'", "at the top of the file"),
            ("STATION dead_air = 30", "with its unit"),
            ("STATION keep_audio = '6M'", "minutes or months"),
            ("STATION keep_audio = 'forever'; keep_words = '1d'", "cannot outlive"),
            ("reserve = '5'; STATION ", "not a size"),
            (
                "STATION [[watchlist]]; name = 'w'; terms = 'rain'; stations = 'Two'",
                "no [[station]] has the name \"Two\"",
            ),
            ("STATION [[watchlist]]; name = 'w'; terms = 'rain'; min_score = 50", "from 0 to 1"),
            (&format!("STATION {two}; [[watchlist]]; name = 'w'; terms = 'rain'"), "several recipients"),
            ("STATION [[recipient]]; name = 'a'; webhook = 'host/secret'", "http"),
            ("STATION [[recipient]]; name = 'a'; email = 'a@example.org'", "[mail]"),
        ];
        for (text, wanted) in cases {
            let error = plan(text).err().expect(text).to_string();
            assert!(error.contains(wanted) && !error.contains("secret"), "{text}: {error}");
        }
    }
}

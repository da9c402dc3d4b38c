//! The parameters that choose recordings and hits.

use earmark_engine::archive::{Scope, Search, parse_zone};
use earmark_engine::cautions::{self, counted};
use earmark_engine::{Mention, Query, SearchOptions, Selection};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::App;
use crate::crew::Abandoned;
use crate::extract::filled;
use crate::fault::{Code, Reply};

const MOST_QUERIES: usize = 20;
/// In all of a request's queries, counting aliases.
const MOST_TERMS: usize = 200;
/// Of stations, topics or recordings.
const MOST_NAMED: usize = 500;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Choosing {
    /// Only this station; repeat for more.
    #[serde(default)]
    station: Vec<String>,
    /// Only what was broadcast from then on: `2021-03-04`, `2021-03-04 18:30`, `yesterday`, `24h` or `7d`.
    #[param(example = "2021-03-04")]
    since: Option<String>,
    /// Only what was broadcast before then, or by the end of that day.
    #[param(example = "today")]
    until: Option<String>,
    /// The zone of dates and times. By default, each recording's own.
    #[param(example = "Asia/Tokyo")]
    timezone: Option<String>,
    /// Only the recording that has this id; repeat for more.
    #[serde(default)]
    recording_id: Vec<String>,
    /// Also recordings whose files have since been written over.
    superseded: Option<bool>,
}

fn names(parameter: &str, given: &[String], most: usize) -> Reply<Vec<String>> {
    let names: Vec<_> = given.iter().filter(|name| !name.trim().is_empty()).cloned().collect();
    Some(names)
        .filter(|names| names.len() <= most)
        .ok_or_else(|| Code::BadRequest.because(format!("`{parameter}` is given at most {most} times")))
}

impl Choosing {
    pub fn selection(&self) -> Reply<Selection> {
        let mut selection = Selection::default();
        selection.stations = names("station", &self.station, MOST_NAMED)?;
        selection.recordings = names("recording_id", &self.recording_id, MOST_NAMED)?;
        selection.since = filled(&self.since).map(str::parse).transpose()?;
        selection.until = filled(&self.until).map(str::parse).transpose()?;
        selection.timezone = filled(&self.timezone).map(parse_zone).transpose()?;
        selection.superseded = self.superseded.unwrap_or_default();
        selection.validate()?;
        Ok(selection)
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Seeking {
    /// A word or phrase, or several joined by AND, OR, NOT, NEAR/30s and brackets; repeat for more.
    #[serde(default)]
    #[param(required, min_items = 1, max_items = 20, example = json!(["interest rates"]))]
    q: Vec<String>,
    /// Only in stories that have this topic; repeat for more.
    #[serde(default)]
    topic: Vec<String>,
    /// The least probability of being right that makes a hit.
    #[param(minimum = 0, maximum = 1)]
    min_score: Option<f32>,
    /// Match by spelling only, not by sound.
    exact: Option<bool>,
    /// Which forms of a term count besides its possessive: `none`, `plural` (the default) or `all`.
    #[param(pattern = "^(none|plural|all)$")]
    forms: Option<String>,
    /// Leave out hits in audio that has aired before.
    no_repeats: Option<bool>,
}

/// A search that is ready to run.
pub(super) struct Prepared {
    pub queries: Vec<Query>,
    pub options: SearchOptions,
    pub scope: Scope,
    pub searched: Searched,
}

/// What was searched, and what the answer cannot vouch for.
#[derive(Serialize, ToSchema)]
pub(super) struct Searched {
    /// How many recordings were chosen.
    recordings: usize,
    /// How much of them was listened to.
    pub hours: f64,
    /// Whatever may keep a mention from being found. Show these, or "no hits" may hide "did not listen".
    pub cautions: Vec<String>,
    /// One message for each recording that could not be read.
    pub unread: Vec<String>,
}

impl Searched {
    /// The hits of `search`. Its errors are noted.
    pub fn sift(&mut self, search: Search) -> impl Iterator<Item = Mention> {
        search.filter_map(|found| found.map_err(|error| self.unread.push(error.to_string())).ok())
    }
}

impl Seeking {
    pub fn prepare(&self, app: &App, choosing: &Choosing, abandoned: Abandoned) -> Reply<Prepared> {
        let (texts, aliases) = (names("q", &self.q, MOST_QUERIES)?, app.archive.aliases()?);
        let queries: Vec<_> =
            texts.iter().map(|text| Query::parse(text, &aliases)).collect::<Result<_, _>>()?;
        match queries.iter().flat_map(Query::keywords).map(|keyword| 1 + keyword.aliases().len()).sum() {
            0 => return Err(Code::BadRequest.because("give a word or a phrase to search for, as `q`")),
            1..=MOST_TERMS => {}
            _ => {
                return Err(Code::BadRequest.because(format!(
                    "a search here has at most {MOST_TERMS} terms and aliases; `earmark search` takes more"
                )));
            }
        }
        let mut options = SearchOptions::default();
        (options.selection, options.topics) =
            (choosing.selection()?, names("topic", &self.topic, MOST_NAMED)?);
        (options.without_repeats, options.cancel) = (self.no_repeats.unwrap_or_default(), Some(abandoned));
        options.matching.min_score = self.min_score.unwrap_or(options.matching.min_score);
        options.matching.exact = self.exact.unwrap_or_default();
        options.matching.forms = filled(&self.forms).map(str::parse).transpose()?.unwrap_or_default();

        let scope = app.archive.scope(&options.selection)?;
        let mut cautions: Vec<_> = queries.iter().filter_map(cautions::about_phrase).collect();
        cautions.extend(cautions::about_search(&app.archive, &scope, &queries, &options, false)?);
        let unheard =
            Some(app.inbox.unheard()).filter(|&count| count > 0 && options.selection.recordings.is_empty());
        cautions.extend(unheard.map(|count| format!("not yet heard: {}", counted(count, "upload"))));
        let searched = Searched {
            recordings: scope.recordings,
            hours: scope.listened.hours(),
            cautions,
            unread: Vec::new(),
        };
        Ok(Prepared { queries, options, scope, searched })
    }
}

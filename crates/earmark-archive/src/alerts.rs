//! Alerts, which are stored before they are sent, and whom each has yet to reach.

use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::media::{id_from, sha256_of};
use crate::{Archive, Error, Selection};

/// In milliseconds. A server's first burst can repeat this much of the tape before, under a time that is this far out.
const SAME_WORDS_WITHIN: i64 = 15_000;

/// What tells an alert from others.
#[derive(Clone, Debug)]
pub struct AlertEntry<'a> {
    /// Its kind, and whatever else its duplicates would share: a watchlist and a term, say.
    pub subject: String,
    /// The station that it concerns.
    pub station: Option<&'a str>,
    /// The id of the tape that it is in.
    pub tape: Option<&'a str>,
    /// The start and end of what it concerns.
    pub during: [Timestamp; 2],
    /// A few words that were heard there.
    pub words: String,
    /// Whether its tape is a watch's first, and so may begin with the end of the last watch's.
    pub may_repeat: bool,
}

/// An alert as it was raised.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StoredAlert {
    /// Rises in the order in which alerts were stored.
    pub number: i64,
    /// Its id.
    pub id: String,
    /// Its JSON.
    pub line: String,
    /// The recipients that it has yet to reach.
    pub undelivered: Vec<String>,
}

impl AlertEntry<'_> {
    /// The alert's id.
    pub fn id(&self) -> String {
        let text = format!("{:?}", (&self.subject, self.station, self.during[0].as_millisecond()));
        id_from(&sha256_of(text.as_bytes()).expect("memory can be read"), 1)
    }
}

impl Archive {
    /// Stores an alert's `line` as bound for `recipients`. If the same thing has raised one before, as when
    /// audio is heard again after a crash, nothing is stored, and that one's id is returned.
    pub fn store_alert(
        &self,
        entry: &AlertEntry,
        line: &str,
        recipients: &[String],
    ) -> Result<Option<String>, Error> {
        let (id, [start, end]) = (entry.id(), entry.during.map(|time| time.as_millisecond()));
        let AlertEntry { subject, station, tape, words, .. } = entry;
        self.write(|connection| {
            let earlier = "SELECT id FROM alerts WHERE id = ?8
                UNION ALL SELECT id FROM alerts WHERE tape = ?3 AND subject = ?1 AND start < ?5 AND end > ?4
                UNION ALL SELECT id FROM alerts WHERE start BETWEEN ?4 - ?7 AND ?4 + ?7
                    AND subject = ?1 AND station = ?2 AND tape != ?3 AND words = ?6 AND ?9";
            let values = (
                subject,
                station,
                tape,
                start,
                end,
                words,
                SAME_WORDS_WITHIN,
                &id,
                entry.may_repeat && !words.is_empty(),
            );
            if let Some(earlier) =
                connection.prepare_cached(earlier)?.query_map(values, |row| row.get(0))?.next()
            {
                return Ok(Some(earlier?));
            }
            let values = (&id, subject, station, tape, start, end, words, line);
            connection.execute("INSERT INTO alerts VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", values)?;
            for recipient in recipients {
                connection.execute("INSERT OR IGNORE INTO undelivered VALUES (?, ?)", (&id, recipient))?;
            }
            Ok(None)
        })
    }

    /// Notes that the alert `id` has reached `recipient`.
    pub fn mark_delivered(&self, id: &str, recipient: &str) -> Result<(), Error> {
        let delete = "DELETE FROM undelivered WHERE alert = ? AND recipient = ?";
        self.write(|connection| Ok(connection.execute(delete, (id, recipient)).map(drop)?))
    }

    /// The alerts in `selection`, earliest first. Its dates are read in this machine's zone, unless it has one.
    pub fn alerts(&self, selection: &Selection) -> Result<Vec<StoredAlert>, Error> {
        let period = selection.period(&selection.timezone.clone().unwrap_or_else(TimeZone::system));
        self.select_alerts("start >= ? AND start < ? ORDER BY start", period, selection)
    }

    /// The alert whose id is `id`, or starts with it.
    pub fn alert(&self, id: &str) -> Result<StoredAlert, Error> {
        let found = self.select_alerts(
            "id >= ?1 AND id < ?1 || '~'",
            [id.trim().to_lowercase()],
            &Selection::default(),
        )?;
        let [alert] = found.try_into().map_err(|_| {
            Error::usage(format!("{id:?} is not the id of one alert; `earmark alerts` lists them"))
        })?;
        Ok(alert)
    }

    /// Up to `count` of the alerts that were stored after the one numbered `number`, earliest first.
    pub fn alerts_after(&self, number: i64, count: u32) -> Result<Vec<StoredAlert>, Error> {
        self.select_alerts("number > ? ORDER BY number LIMIT ?", (number, count), &Selection::default())
    }

    /// Likewise before it, latest first.
    pub fn alerts_before(&self, number: i64, count: u32) -> Result<Vec<StoredAlert>, Error> {
        self.select_alerts("number < ? ORDER BY number DESC LIMIT ?", (number, count), &Selection::default())
    }

    /// Those that some recipient has yet to get.
    pub fn undelivered_alerts(&self) -> Result<Vec<StoredAlert>, Error> {
        self.select_alerts("id IN (SELECT alert FROM undelivered) ORDER BY start", [], &Selection::default())
    }

    fn select_alerts(
        &self,
        condition: &str,
        values: impl rusqlite::Params,
        selection: &Selection,
    ) -> Result<Vec<StoredAlert>, Error> {
        let query = format!(
            "SELECT number, id, line, station, (SELECT group_concat(recipient, char(10)) FROM undelivered WHERE alert = id)
            FROM alerts WHERE {condition}"
        );
        let alert = |row: &rusqlite::Row| {
            let (number, id, line, station, names): (_, _, _, Option<String>, Option<String>) =
                row.try_into()?;
            let undelivered = names.unwrap_or_default().lines().map(str::to_owned).collect();
            Ok(selection.has_station(station.as_deref()).then_some(StoredAlert {
                number,
                id,
                line,
                undelivered,
            }))
        };
        self.read(|connection| {
            connection.prepare(&query)?.query_map(values, alert)?.filter_map(Result::transpose).collect()
        })
    }
}

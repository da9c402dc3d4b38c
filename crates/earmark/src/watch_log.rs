//! `earmark alerts` and `outages`: what a watch has left in the archive.

use anyhow::Result;
use earmark_engine::archive::{Outage, StoredAlert, is_same_station};
use earmark_engine::cautions::roughly;
use earmark_engine::{Archive, OutageRecord, Selection};
use serde::{Deserialize, Serialize};

use crate::Outcome;
use crate::arguments::{Alerts, Location, Outages};
use crate::output::{Format, print, tell};

/// The fields that a table shows.
#[derive(Clone, Default, Serialize, Deserialize)]
struct AlertRow {
    id: String,
    kind: String,
    station: Option<String>,
    time: String,
    watchlist: Option<String>,
    message: String,
    #[serde(default)]
    undelivered: Vec<String>,
}

/// An empty list must not pass for a station that had nothing to tell.
fn warn_of_unwatched(archive: &Archive, selection: &Selection) -> Result<()> {
    let watched = archive.watched()?;
    for name in
        selection.stations.iter().filter(|name| watched.iter().all(|it| !is_same_station(&it.station, name)))
    {
        tell(format!("no station {name:?} has been watched here"));
    }
    if watched.is_empty() {
        tell("no station has been watched into this archive");
    }
    Ok(())
}

pub fn alerts(
    Alerts { ids, undelivered, printing, choosing }: Alerts,
    location: &Location,
) -> Result<Outcome> {
    let (archive, selection) = (location.open()?, choosing.selection()?);
    warn_of_unwatched(&archive, &selection)?;
    let mut alerts = match ids.is_empty() {
        true => archive.alerts(&selection)?,
        false => ids.iter().map(|id| archive.alert(id)).collect::<Result<_, _>>()?,
    };
    alerts.retain(|alert| !undelivered || !alert.undelivered.is_empty());
    if printing.format == Format::Jsonl {
        return alerts.into_iter().try_for_each(|alert| print(alert.line)).map(|()| Outcome::Done);
    }
    let row =
        |StoredAlert { line, undelivered, .. }| Ok(AlertRow { undelivered, ..serde_json::from_str(&line)? });
    let cells = |row: &AlertRow| {
        let waiting = if row.undelivered.is_empty() {
            String::new()
        } else {
            format!("not yet sent to {}", row.undelivered.join(", "))
        };
        vec![row.id.clone(), row.kind.clone(), waiting, row.message.clone()]
    };
    printing.format.print_all(
        alerts.into_iter().map(row).collect::<Result<Vec<_>>>()?,
        Clone::clone,
        (&[], cells),
    )?;
    Ok(Outcome::Done)
}

pub fn outages(Outages { retire, printing, choosing }: Outages, location: &Location) -> Result<Outcome> {
    let (archive, selection) = (location.open()?, choosing.selection()?);
    retire.map_or(Ok(()), |station| archive.retire(&station))?;
    warn_of_unwatched(&archive, &selection)?;
    let cells = |outage: &Outage| {
        let since = outage.start.strftime("%Y-%m-%d %H:%M:%S %Z").to_string();
        vec![
            outage.station.clone(),
            since,
            roughly(outage.length()),
            outage.cause.words(),
            outage.detail.clone(),
        ]
    };
    printing.format.print_all(archive.outages(&selection)?, OutageRecord::new, (&[], cells))?;
    Ok(Outcome::Done)
}

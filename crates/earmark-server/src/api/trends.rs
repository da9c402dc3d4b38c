//! Counts of mentions.

use axum::Json;
use axum::response::Response;
use earmark_engine::archive::Grouping;
use earmark_engine::{CountRecord, OutageRecord};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::download::Sheet;
use super::filter::{Choosing, Prepared, Searched, Seeking};
use crate::Shared;
use crate::extract::Query;
use crate::fault::{Code, Reply};

const MOST_COUNTS: usize = 200_000;
const MOST_OUTAGES: usize = 10_000;

#[derive(Clone, Copy, Default, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum Group {
    #[default]
    DayAndStation,
    Day,
    Station,
    Recording,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Counting {
    /// What to count by. By default, each station on each day.
    #[param(inline)]
    by: Option<Group>,
}

#[derive(Serialize, ToSchema)]
pub(super) struct Trends {
    /// For each query, each group that was listened to. A group that is missing was not.
    counts: Vec<CountRecord>,
    /// When stations that are watched were not listened to: the latest 10,000 times.
    outages: Vec<OutageRecord>,
    searched: Searched,
}

async fn count(
    app: Shared,
    seeking: Seeking,
    choosing: Choosing,
    Counting { by }: Counting,
) -> Reply<Trends> {
    let grouping = match by.unwrap_or_default() {
        Group::DayAndStation => Grouping::DayAndStation,
        Group::Day => Grouping::Day,
        Group::Station => Grouping::Station,
        Group::Recording => Grouping::Recording,
    };
    app.run(&app.crews.thorough, move |app, abandoned| {
        let Prepared { queries, options, scope, mut searched } =
            seeking.prepare(app, &choosing, abandoned)?;
        let (tally, errors) = app.archive.search(queries, &options)?.tally(grouping);
        searched.unread.extend(errors.iter().map(ToString::to_string));
        let counts: Vec<_> =
            tally.counts().take(MOST_COUNTS + 1).map(|count| CountRecord::new(&count, grouping)).collect();
        if counts.len() > MOST_COUNTS {
            return Err(Code::BadRequest
                .because("there are over 200,000 counts; choose fewer days, stations or terms"));
        }
        let outages = &scope.outages[scope.outages.len().saturating_sub(MOST_OUTAGES)..];
        if outages.len() < scope.outages.len() {
            searched.cautions.push("only the latest 10,000 outages are listed; choose fewer days".to_owned());
        }
        Ok(Trends { counts, outages: outages.iter().map(OutageRecord::new).collect(), searched })
    })
    .await
}

/// Count mentions, beside the hours that were listened to
#[utoipa::path(get, path = "/api/trends", operation_id = "count", tag = "Searching",
    params(Seeking, Choosing, Counting), responses((status = OK, description = "The counts", body = Trends)))]
pub(super) async fn counts(
    app: Shared,
    Query(seeking): Query<Seeking>,
    Query(choosing): Query<Choosing>,
    Query(counting): Query<Counting>,
) -> Reply<Json<Trends>> {
    count(app, seeking, choosing, counting).await.map(Json)
}

/// Export the counts as CSV
#[utoipa::path(get, path = "/api/trends.csv", operation_id = "export_counts", tag = "Searching",
    params(Seeking, Choosing, Counting), responses((status = OK, description = "The counts", body = String, content_type = "text/csv")))]
pub(super) async fn export(
    app: Shared,
    Query(seeking): Query<Seeking>,
    Query(choosing): Query<Choosing>,
    Query(counting): Query<Counting>,
) -> Reply<Response> {
    let Trends { counts, searched, .. } = count(app, seeking, choosing, counting).await?;
    Ok(tokio::task::block_in_place(|| {
        let mut sheet = Sheet::of::<CountRecord>();
        counts.iter().for_each(|count| sheet.push(count));
        sheet.finish("counts", &searched)
    }))
}

//! Hits.

use axum::Json;
use axum::http::StatusCode;
use axum::response::Response;
use earmark_engine::archive::{Mark, TimeZone};
use earmark_engine::{HitRecord, Mention, Order};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::download::Sheet;
use super::filter::{Choosing, Prepared, Searched, Seeking};
use crate::Shared;
use crate::extract::{Named, Query, Sent, Stretch, count, filled};
use crate::fault::{Code, Reply};

const MOST_EXPORTED: usize = 200_000;

#[derive(Clone, Copy, Default, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum HitOrder {
    #[default]
    Newest,
    Time,
    Score,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Ordering {
    /// Latest broadcast first (the default), earliest first, or best score first.
    #[param(inline)]
    order: Option<HitOrder>,
    /// Also the hits that were marked wrong.
    with_wrong: Option<bool>,
}

impl Ordering {
    fn apply(&self, Prepared { options, .. }: &mut Prepared) {
        options.with_wrong = self.with_wrong.unwrap_or_default();
        options.order = match self.order.unwrap_or_default() {
            HitOrder::Newest => Order::Newest,
            HitOrder::Time => Order::Time,
            HitOrder::Score => Order::Score,
        };
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Paging {
    /// How many to give at most.
    #[param(minimum = 1, maximum = 1000, default = 25)]
    pub limit: Option<u32>,
    /// The `next` of the page before.
    pub after: Option<String>,
}

impl Paging {
    pub fn limit(&self) -> Reply<usize> {
        Ok(count("limit", self.limit, 25, 1000)? as usize)
    }

    /// Cuts `items`, of which one more than the limit were asked for, to a page. Returns its `next`.
    pub fn cut<T>(&self, items: &mut Vec<T>, cursor: impl Fn(&T) -> String) -> Reply<Option<String>> {
        let has_more = items.len() > self.limit()?;
        items.truncate(self.limit()?);
        Ok(items.last().filter(|_| has_more).map(cursor))
    }
}

/// A hit. Its `context` is `before`, `heard` and `after`, joined as they are.
#[derive(Serialize, ToSchema)]
struct Hit {
    #[serde(flatten)]
    record: HitRecord,
    before: String,
    after: String,
}

impl Hit {
    fn new(mention: &Mention, zone: Option<&TimeZone>) -> Self {
        let [before, after] = mention.hit.surroundings();
        Self { record: HitRecord::of_mention(mention, zone), before, after }
    }
}

#[derive(Serialize, ToSchema)]
pub(super) struct HitPage {
    hits: Vec<Hit>,
    /// What to pass as `after` for the next page, if there is one.
    next: Option<String>,
    searched: Searched,
}

/// Find the moments where a term is spoken
#[utoipa::path(get, path = "/api/search", operation_id = "search", tag = "Searching",
    params(Seeking, Choosing, Ordering, Paging), responses((status = OK, description = "A page of hits", body = HitPage)))]
pub(super) async fn page(
    app: Shared,
    Query(seeking): Query<Seeking>,
    Query(choosing): Query<Choosing>,
    Query(ordering): Query<Ordering>,
    Query(paging): Query<Paging>,
) -> Reply<Json<HitPage>> {
    app.quickly(move |app, abandoned| {
        let mut prepared = seeking.prepare(app, &choosing, abandoned)?;
        ordering.apply(&mut prepared);
        let Prepared { queries, mut options, mut searched, .. } = prepared;
        (options.limit, options.after) =
            (Some(paging.limit()? + 1), filled(&paging.after).map(str::parse).transpose()?);
        let search = app.archive.search(queries, &options)?;
        let mut found = searched.sift(search).collect();
        let next = paging.cut(&mut found, |mention| mention.cursor.to_string())?;
        let hits =
            found.iter().map(|mention| Hit::new(mention, options.selection.timezone.as_ref())).collect();
        Ok(Json(HitPage { hits, next, searched }))
    })
    .await
}

/// Export every hit as CSV
///
/// The headers `Earmark-Hours`, `Earmark-Cautions` and `Earmark-Unread` sum up what `searched` would say.
#[utoipa::path(get, path = "/api/search.csv", operation_id = "export_search", tag = "Searching",
    params(Seeking, Choosing, Ordering), responses((status = OK, description = "Up to 200,000 hits", body = String, content_type = "text/csv")))]
pub(super) async fn export(
    app: Shared,
    Query(seeking): Query<Seeking>,
    Query(choosing): Query<Choosing>,
    Query(ordering): Query<Ordering>,
) -> Reply<Response> {
    app.run(&app.crews.thorough, move |app, abandoned| {
        let mut prepared = seeking.prepare(app, &choosing, abandoned)?;
        ordering.apply(&mut prepared);
        let (Prepared { queries, options, mut searched, .. }, mut sheet) =
            (prepared, Sheet::of::<HitRecord>());
        let search = app.archive.search(queries, &options)?;
        for (place, mention) in searched.sift(search).enumerate() {
            if place == MOST_EXPORTED {
                return Err(Code::BadRequest
                    .because("there are over 200,000 hits; choose fewer days, or use `earmark search`"));
            }
            sheet.push(&HitRecord::of_mention(&mention, options.selection.timezone.as_ref()));
        }
        Ok(sheet.finish("mentions", &searched))
    })
    .await
}

/// A hit's `term`, `start` and `end`, and what to say of it.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Marking {
    term: String,
    #[schema(minimum = 0)]
    start: f64,
    #[schema(minimum = 0)]
    end: f64,
    /// `right` or `wrong`; or null, to take its mark away.
    #[serde(deserialize_with = "Option::deserialize")]
    #[schema(required, value_type = Option<String>, pattern = "^(right|wrong)$")]
    mark: Option<Mark>,
}

/// Mark a hit right or wrong
///
/// A wrong hit leaves every search and count, on the command line too.
#[utoipa::path(put, path = "/api/recordings/{id}/marks", tag = "Searching", params(("id" = String, Path)),
    request_body = Marking, responses((status = NO_CONTENT, description = "It is kept")))]
pub(super) async fn mark(
    app: Shared,
    Named(id): Named,
    Sent(Marking { term, start, end, mark }): Sent<Marking>,
) -> Reply<StatusCode> {
    let span = Stretch { start: Some(start), end: Some(end) }.span()?;
    app.quickly(move |app, _| Ok(app.archive.mark(&id, &term, span, mark)?)).await?;
    Ok(StatusCode::NO_CONTENT)
}

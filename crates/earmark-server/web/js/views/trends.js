// Mentions over time, beside the hours that were listened to.
/** @import { Count, Outage, Trends, Visit } from "../types.js" */
import { get, link, url } from "../api.js";
import { dayChart } from "../chart.js";
import { colour, fill, h, hue } from "../dom.js";
import { choice, filterForm, go, only, SEEKING } from "../filters.js";
import { counted, label, length, number, stamp } from "../format.js";
import { card, caution, cautions, empty, exporter, load, setTitle, table, tableRow } from "../widgets.js";

const MOST_LINES = 10;
const MOST_GAPS = 200;
const DAY = 86_400_000;

/** @param {Count[]} counts @param {"mentions" | "hours"} what */
const sum = (counts, what) => counts.reduce((total, count) => total + count[what], 0);
/** @param {Count} count */
const stationOf = (count) => count.station ?? "No station";

/** Every day from the first to the last that was counted or asked for. @param {Count[]} dated @param {URLSearchParams} params */
function daysOf(dated, params) {
  const known = dated.map((count) => Date.parse(count.day ?? "")).sort((a, b) => a - b);
  /** @param {string} name */
  const asked = (name) => (/^\d{4}-\d\d-\d\d$/.test(params.get(name) ?? "") ? Date.parse(params.get(name) ?? "") : 0);
  // A date that is years from any recording would squeeze the rest.
  const first = Math.max(asked("since") || known[0], known[0] - 366 * DAY);
  const last = Math.min(asked("until") || known[known.length - 1], known[known.length - 1] + 366 * DAY);
  return Array.from({ length: (last - first) / DAY + 1 }, (_, place) =>
    new Date(first + place * DAY).toISOString().slice(0, 10),
  );
}

/** @param {Count[]} counts @param {string[]} days @param {(counts: Count[]) => number} measure */
function byDay(counts, days, measure) {
  const groups = Map.groupBy(counts, (count) => count.day);
  return days.map((day) => groups.get(day) ?? []).map((group) => (sum(group, "hours") > 0 ? measure(group) : null));
}

/** @param {Count[]} dated @param {Visit} visit */
function charts(dated, { params, signal }) {
  const days = daysOf(dated, params);
  const isRate = params.get("measure") === "rate";
  const isByStation = params.get("split") === "station";
  const hasOneQuery = dated.every((count) => count.query === dated[0].query);
  /** @param {Count} count */
  const nameOf = (count) =>
    !isByStation ? count.query : hasOneQuery ? stationOf(count) : `${count.query}, ${stationOf(count)}`;
  const groups = [...Map.groupBy(dated, nameOf)];
  if (groups.length > MOST_LINES) groups.sort(([, a], [, b]) => sum(b, "mentions") - sum(a, "mentions"));
  const series = groups.slice(0, MOST_LINES).map(([name, counts], place) => ({
    name,
    colour: hue(place),
    values: byDay(counts, days, (day) => sum(day, "mentions") / (isRate ? sum(day, "hours") : 1)),
  }));
  const hours = byDay(
    dated.filter((count) => count.query === dated[0].query),
    days,
    (day) => sum(day, "hours"),
  );
  const anyTerm = [...new Set(dated.map((count) => count.query))]
    .map((query, _, all) => (all.length > 1 ? `(${query})` : query))
    .join(" OR ");
  /** @param {string} day */
  const open = (day) =>
    go(link("search", { ...Object.fromEntries(only(params, SEEKING)), q: anyTerm, since: day, until: day }));
  const title = isRate ? "Mentions for each hour listened to" : "Mentions each day";
  const silent = hours.filter((it) => it == null).length;
  return card(
    title,
    groups.length > MOST_LINES &&
      caution(`the chart has the ${MOST_LINES} highest of ${groups.length} lines; the table has them all`),
    dayChart({ title, days, series, height: 260, isWhole: !isRate }, signal, open),
    h("h2", {}, "Hours listened to"),
    dayChart(
      {
        title: "Hours listened to",
        days,
        series: [{ name: "Hours", colour: colour("wave"), values: hours }],
        height: 110,
        isBars: true,
      },
      signal,
      open,
    ),
    h(
      "p",
      { class: "faint" },
      silent > 0 && `Shaded: ${counted(silent, "day")} with nothing listened to. `,
      "Click a day to see its hits.",
    ),
  );
}

/** @param {Count[]} counts @param {URLSearchParams} params */
function totals(counts, params) {
  const groups = Map.groupBy(counts, (count) => JSON.stringify([count.query, count.station]));
  const rows = [...groups.values()].map((group) => {
    const [{ query, station }] = group;
    const [mentions, hours] = [sum(group, "mentions"), sum(group, "hours")];
    const href = link("search", { ...Object.fromEntries(only(params, SEEKING)), q: query, station });
    return tableRow(
      query,
      stationOf(group[0]),
      station ? h("a", { href }, number(mentions)) : number(mentions),
      length(3600 * hours),
      hours ? number(mentions / hours, 2) : "–",
    );
  });
  return card("Totals", table(["Term", "Station", "Mentions", "Listened to", "Each hour"], h("tbody", {}, rows)));
}

/** @param {Outage[]} outages */
function gaps(outages) {
  const rows = outages
    .slice(-MOST_GAPS)
    .reverse()
    .map((it) =>
      tableRow(it.station, stamp(it.since), length(it.duration), h("span", { title: it.detail }, label(it.cause))),
    );
  const lost = length(outages.reduce((total, it) => total + it.duration, 0));
  return card(
    "Gaps in live stations",
    h(
      "p",
      { class: "faint" },
      `${counted(outages.length, "gap")}, ${lost} in all.`,
      outages.length > MOST_GAPS && ` These are the latest ${MOST_GAPS}.`,
    ),
    table(["Station", "From", "For", "Cause"], h("tbody", {}, rows)),
  );
}

/** @param {Visit} visit */
export function trends(visit) {
  const { root, params, signal } = visit;
  const asked = only(params, SEEKING);
  const queries = asked.getAll("q");
  /** @param {string} value @param {number} place */
  const input = (value, place) =>
    h("input", {
      type: "search",
      name: "q",
      id: place ? `q${place}` : "q",
      value,
      autofocus: !queries.length,
      autocomplete: "off",
      "aria-label": `Term ${place + 1}`,
      placeholder: place ? "Compare with…" : "A name or a phrase",
    });
  const box = h(
    "div",
    { class: "query terms" },
    [...queries, ""].map(input),
    h("button", { class: "primary", id: "go" }, "Count"),
  );
  const more = [
    choice("A line for each", "split", { "": "Term", station: "Station" }, params),
    choice("Show", "measure", { "": "Mentions", rate: "Mentions an hour" }, params),
  ];
  const results = h("div", { class: "stack" });
  setTitle(queries.length ? `Trends: ${queries.join(", ")}` : "Trends");
  fill(root, h("h1", { class: "unseen" }, "Trends"), filterForm("trends", visit, { box, more }).form, results);
  load(results, async () => {
    if (!queries.length)
      return empty(
        "See how often something is said",
        "Type a name or a phrase. You can then add others to compare with it.",
      );
    const { counts, outages, searched } = /** @type {Trends} */ (await get(url("trends", asked), signal));
    const dated = counts.filter((count) => count.day);
    const undated = counts.filter((count) => !count.day);
    return [
      cautions(searched),
      !counts.length &&
        empty("Nothing was counted", [
          "No recording fits. Widen the filters, or ",
          h("a", { href: link("add") }, "add a recording"),
          ".",
        ]),
      undated.length > 0 &&
        caution(
          `recordings that have no date hold ${counted(sum(undated, "mentions"), "mention")}, which only the totals show; \`earmark edit\` gives them one`,
        ),
      dated.length > 0 && charts(dated, visit),
      counts.length > 0 && [totals(counts, params), h("div", {}, exporter(url("trends.csv", asked)))],
      outages.length > 0 && gaps(outages),
    ];
  });
}

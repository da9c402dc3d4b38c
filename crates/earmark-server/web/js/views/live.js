// Stations, and alerts as they arrive.
/** @import { Alert, AlertPage, Stations, Visit } from "../types.js" */
import { get, link, recordingPath, url } from "../api.js";
import { every, fill, h } from "../dom.js";
import { label, length, stamp } from "../format.js";
import { words } from "../hits.js";
import { playButtons } from "../listening.js";
import { watchlists } from "../watchlists.js";
import { card, caution, empty, load, pager, problem, setTitle, table, tableRow } from "../widgets.js";

/** A page that is left open for weeks keeps no more. */
const MOST_ALERTS = 1000;

/** @param {Stations} status */
function stationTable({ stations, problems }) {
  if (!stations.length) {
    return empty("No station is watched", [
      "List your stations in a file, and start the server with ",
      h("code", {}, "earmark serve --watch stations.toml"),
      ".",
    ]);
  }
  const rows = stations.map(({ name, state, delay, title }) =>
    tableRow(
      [h("a", { href: link("recordings", { station: name }) }, name), title && h("p", { class: "faint" }, title)],
      h("span", { class: `state ${state === "on_air" ? "good" : state === "connecting" ? "" : "bad"}` }, label(state)),
      ["connecting", "lost_connection", "stopped"].includes(state) ? "–" : length(delay),
    ),
  );
  return [problems.map((text) => problem(text)), table(["Station", "State", "Delay"], h("tbody", {}, rows))];
}

/** @param {Alert} alert @param {ReturnType<typeof playButtons>} playButton */
function alertRow(alert, playButton) {
  const { kind, recording_id, start, end, context = "", heard = "", language = "" } = alert;
  const at = context.indexOf(heard);
  const isHit = kind === "hit" && at >= 0;
  const hasAudio = recording_id && start != null && end != null;
  return h(
    "li",
    { class: "hit" },
    hasAudio ? playButton(recording_id, { start, end }, heard || "the story") : h("span"),
    h(
      "div",
      {},
      isHit
        ? words({ before: context.slice(0, at), heard, after: context.slice(at + heard.length), language })
        : h("p", {}, alert.message),
      h(
        "p",
        { class: "row about faint" },
        h("span", { class: "tag" }, isHit ? alert.term : label(kind)),
        isHit && [h("strong", {}, alert.station), h("time", { title: alert.time }, stamp(alert.time))],
        alert.watchlist && h("span", {}, alert.watchlist),
        hasAudio && h("a", { href: link(recordingPath(recording_id), { t: start, q: alert.term }) }, "Open"),
      ),
    ),
  );
}

/**
 * Follows the alerts after `latest`. A browser has six connections to a server, so a hidden tab gives its own up.
 * @param {string} latest @param {AbortSignal} signal
 * @param {(alert: Alert) => void} onAlert @param {(isConnected: boolean) => void} onState
 */
function follow(latest, signal, onAlert, onState) {
  let after = latest;
  /** @type {EventSource | undefined} */
  let events;
  const connect = () => {
    events?.close();
    if (document.hidden || signal.aborted) return;
    events = new EventSource(url("alerts/events", { after }));
    events.onopen = () => onState(true);
    events.onmessage = ({ data, lastEventId }) => {
      after = lastEventId;
      onAlert(JSON.parse(data));
    };
    events.onerror = () => {
      onState(false);
      if (events?.readyState === EventSource.CLOSED) setTimeout(connect, 3000);
    };
  };
  document.addEventListener("visibilitychange", connect, { signal });
  signal.addEventListener("abort", connect);
  connect();
}

/** @param {AbortSignal} signal */
async function alerts(signal) {
  const playButton = playButtons(signal);
  /** @param {Alert} alert */
  const row = (alert) => alertRow(alert, playButton);
  /** @param {string} [after] @returns {Promise<AlertPage>} */
  const page = (after) => get(url("alerts", { after }), signal);
  const first = await page();
  const list = h("ol", { class: "list", "aria-label": "Alerts", "aria-live": "polite" }, first.alerts.map(row));
  const none = empty("No alerts yet", "They appear here as a watchlist's terms are spoken.");
  const offline = caution("the connection is lost; alerts that are raised meanwhile appear when it is back");
  const more = pager(list, first.next, (after) => page(after).then((it) => [it.alerts.map(row), it.next]));
  none.hidden = first.alerts.length > 0;
  offline.hidden = true;
  /** @param {Alert} alert */
  const onAlert = (alert) => {
    none.hidden = true;
    list.prepend(row(alert));
    if (list.children.length <= MOST_ALERTS) return;
    list.lastElementChild?.remove();
    more.replaceWith(h("p", { class: "faint" }, "Reload the page to go back through older alerts."));
  };
  follow(first.latest, signal, onAlert, (isConnected) => {
    offline.hidden = isConnected;
  });
  return [offline, none, list, h("div", {}, more)];
}

/** @param {Visit} visit */
export function live(visit) {
  const { root, signal } = visit;
  const [stations, feed, lists] = [0, 1, 2].map(() => h("div", { class: "stack" }));
  setTitle("Live");
  fill(
    root,
    h("h1", { class: "unseen" }, "Live"),
    h(
      "div",
      { class: "columns" },
      card("Alerts", feed),
      h("div", { class: "stack side" }, card("Stations", stations), card("Watchlists", lists)),
    ),
  );
  every(2, signal, async () => {
    const shown = await /** @type {Promise<Stations>} */ (get(url("live"), signal)).then(stationTable, (error) =>
      problem(error),
    );
    const focused = stations.querySelector("a:focus")?.textContent;
    fill(stations, shown);
    [...stations.querySelectorAll("a")].find((it) => it.textContent === focused)?.focus();
  });
  load(feed, () => alerts(signal));
  watchlists(lists, visit);
}

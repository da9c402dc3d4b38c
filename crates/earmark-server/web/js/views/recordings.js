// The list of recordings.
/** @import { Listed, RecordingPage, Visit } from "../types.js" */
import { get, link, recordingPath, url } from "../api.js";
import { fill, h } from "../dom.js";
import { CHOOSING, filterForm, only } from "../filters.js";
import { aired, clock, counted, fileName, sentence } from "../format.js";
import { card, empty, load, pager, setTitle, table, tableRow } from "../widgets.js";

/** @param {Listed} it */
const row = (it) =>
  tableRow(
    [
      h("a", { href: link(recordingPath(it.recording_id)) }, fileName(it)),
      it.problem && h("p", { class: "faint bad" }, sentence(it.problem)),
    ],
    it.station,
    h("time", {}, aired(it)),
    clock(it.duration),
    it.languages,
  );

/** @param {Visit} visit */
export function recordings(visit) {
  const { root, params, signal } = visit;
  const asked = only(params, CHOOSING);
  const results = h("div", { class: "stack" });
  setTitle("Recordings");
  fill(root, h("h1", { class: "unseen" }, "Recordings"), filterForm("recordings", visit, {}).form, results);
  /** @param {string} [after] @returns {Promise<RecordingPage>} */
  const page = (after) => get(url("recordings", asked, { limit: 50, after }), signal);
  load(results, async () => {
    const { recordings, next, total } = await page();
    if (!total) {
      return empty(
        "No recordings",
        asked.size ? "Widen the dates, or choose all stations." : h("a", { href: link("add") }, "Add a recording"),
      );
    }
    const body = h("tbody", {}, recordings.map(row));
    const more = pager(body, next, (after) => page(after).then((it) => [it.recordings.map(row), it.next]));
    return [
      card(counted(total, "recording"), table(["Recording", "Station", "Broadcast", "Length", "Languages"], body)),
      h("div", {}, more),
    ];
  });
}

// One recording: its timeline, words, hits and stories.
/** @import { Hit, HitPage, Recording, Summary, Visit } from "../types.js" */
import { get, link, recordingPath, url } from "../api.js";
import { every, fill, h, onKeys } from "../dom.js";
import { only } from "../filters.js";
import { aired, clock, fileName, label, length } from "../format.js";
import { marks, score, tally, words } from "../hits.js";
import { selectionBar, transport } from "../recording/controls.js";
import { Deck } from "../recording/deck.js";
import { topicColour } from "../recording/paint.js";
import { timeline } from "../recording/timeline.js";
import { transcript } from "../recording/transcript.js";
import { card, caution, cautions, keyed, load, notify, onSubmit, setTitle } from "../widgets.js";

const MOST_HITS = 1000;
/** In seconds, before a hit. */
const LEAD = 1;

/** @param {Deck} deck @param {Visit} visit @param {() => void} onSearch */
function hitPanel(deck, { id, params, session, signal }, onSearch) {
  const results = h("div", { class: "stack" });
  const status = h("p", { class: "faint", role: "status" });
  let isPart = false;
  const recount = () => fill(status, `${tally(deck.hits)} ${isPart ? "before the list was cut" : "in all"}`);
  deck.on(["content"], recount);
  /** @param {Hit} hit */
  const row = (hit) => {
    const item = h("li", { class: "found" });
    return fill(
      item,
      h("button", { class: "entry", onclick: () => deck.playFrom(hit.start - LEAD) }, words(hit)),
      h(
        "div",
        { class: "row spread faint" },
        h("span", { class: "row place" }, h("time", {}, clock(hit.start)), score(hit)),
        marks(hit, item, session, () => deck.tell("content")),
      ),
    );
  };
  const find = () =>
    load(results, async () => {
      const asked = only(params, ["q", "min_score", "exact"]);
      const address = url("search", asked, {
        recording_id: id,
        superseded: true,
        with_wrong: true,
        order: "time",
        limit: MOST_HITS,
      });
      const page = asked.has("q") ? /** @type {HitPage} */ (await get(address, signal)) : null;
      if (deck.hits.length || page?.hits.length) {
        deck.hits = page?.hits ?? [];
        deck.tell("content");
      }
      if (!page) return null;
      isPart = !!page.next;
      recount();
      return [
        cautions(page.searched),
        status,
        h("ol", { class: "list pane", "aria-label": "Hits" }, page.hits.map(row)),
      ];
    });
  /** @param {FormData} form */
  const submit = (form) => {
    params.set("q", String(form.get("q")));
    onSearch();
    find();
  };
  /** @param {Hit | undefined} hit */
  const jump = (hit) => hit && deck.seek(hit.start);
  onKeys(signal, {
    j: () => jump(deck.hits.find((hit) => hit.start > deck.time)),
    k: () => jump(deck.hits.findLast((hit) => hit.end < deck.time - (deck.audio.paused ? 0 : LEAD))),
  });
  find();
  const form = h(
    "form",
    { class: "query small", role: "search", onsubmit: onSubmit(submit) },
    h("input", {
      type: "search",
      name: "q",
      id: "q",
      value: params.get("q"),
      "aria-label": "Find in this recording",
      placeholder: "A name or a phrase",
    }),
    h("button", {}, "Find"),
  );
  return card("In this recording", form, results);
}

/** @param {Deck} deck */
function storyPanel(deck) {
  const { stories, growing, language } = deck.recording;
  const rows = stories?.map(({ start, end, topic, keywords }) => {
    const onclick = () => {
      deck.show(start - 0.05 * (end - start), 1.1 * (end - start));
      deck.select(start, end);
      deck.seek(start);
    };
    return h(
      "li",
      {},
      h(
        "button",
        { class: "entry", onclick },
        h(
          "div",
          { class: "row spread" },
          keyed(topicColour(topic), label(topic ?? "no clear topic")),
          h("span", { class: "faint" }, `${clock(start)} · ${length(end - start)}`),
        ),
        h("p", { class: "faint", lang: language }, keywords.join(", ")),
      ),
    );
  });
  const none = stories
    ? "No story was found in it."
    : growing
      ? "It is divided into stories once it ends."
      : "It has not been divided into stories; `earmark index` on its file does that.";
  return card("Stories", rows?.length ? h("ol", { class: "pane" }, rows) : h("p", { class: "faint" }, none));
}

/** @param {Visit} visit */
export function recording(visit) {
  const { root, id, params, signal } = visit;
  const describe = () => /** @type {Promise<Recording>} */ (get(url(recordingPath(id)), signal));
  const content = h("div", { class: "stack" });
  setTitle("Recording");
  fill(root, content);
  load(content, async () => {
    const [it, { topics }] = await Promise.all([
      describe(),
      /** @type {Promise<Summary>} */ (get(url("archive"), signal)),
    ]);
    // So that a topic has the same colour in every recording.
    topics.forEach(topicColour);
    const deck = new Deck(it, signal);
    const [time, from, to] = ["t", "from", "to"].map((name) => Number(params.get(name)) || 0);
    deck.seek(time || from);
    deck.select(from, to);
    // Browsers limit how often an address may change.
    let timer = 0;
    const remember = () => {
      const { time, selection } = deck;
      const place = { t: Math.round(1000 * time) / 1000 || null, from: selection?.start, to: selection?.end };
      clearTimeout(timer);
      timer = window.setTimeout(
        () =>
          signal.aborted ||
          history.replaceState(null, "", link(recordingPath(id), only(params, ["q", "min_score", "exact"]), place)),
        100,
      );
    };
    deck.on(["seek", "selection"], remember);
    if (it.growing) {
      every(10, signal, async () => {
        const now = deck.recording.growing ? await describe().catch(notify) : null;
        if (!now || (now.growing && now.duration === deck.length)) return;
        const wasWhole = deck.view.end - deck.view.start >= deck.length;
        deck.recording = now;
        if (wasWhole) deck.show(0, now.duration);
        deck.tell("content");
      });
    }
    setTitle(fileName(it));
    return [
      h(
        "div",
        {},
        h("h1", {}, fileName(it)),
        h(
          "p",
          { class: "row faint" },
          it.station && h("strong", {}, it.station),
          h("time", { title: it.time }, aired(it)),
          it.growing && h("span", { class: "tag" }, "Recording now"),
        ),
      ),
      [it.problem, it.unplayable].map((text) => text && caution(text)),
      h(
        "section",
        { class: "card stack deck", "aria-label": "Player" },
        transport(deck),
        timeline(deck),
        selectionBar(deck),
      ),
      h(
        "div",
        { class: "columns" },
        transcript(deck),
        h("div", { class: "stack" }, hitPanel(deck, visit, remember), storyPanel(deck)),
      ),
    ];
  });
}

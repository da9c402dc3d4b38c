// Uploads recordings, and follows them until they have been heard.
/** @import { Upload, Uploads, Visit } from "../types.js" */
import { faultOf, get, link, recordingPath, unreachable, url } from "../api.js";
import { every, fill, h } from "../dom.js";
import { number, sentence } from "../format.js";
import { card, empty, field, onSubmit, problem, setTitle } from "../widgets.js";

const STATES = {
  waiting: "Waiting to be heard",
  listening: "Listening",
  added: "Added",
  known: "The archive had it already",
  postponed: "Postponed",
  failed: "Failed",
};

// These outlast the view, so that sending goes on while the user searches.
const sending = h("ul", { class: "list", "aria-label": "Being sent" });
let queue = Promise.resolve();
let largest = Number.POSITIVE_INFINITY;
addEventListener("beforeunload", (event) => sending.querySelector("progress") && event.preventDefault());

/** `fetch` does not tell how much has been sent. @param {File} file @param {string} address @param {XMLHttpRequest} request */
function post(file, address, request) {
  return new Promise((resolve, reject) => {
    request.open("POST", address);
    request.setRequestHeader("Content-Type", "application/octet-stream");
    request.onload = () =>
      request.status === 202 ? resolve(null) : reject(faultOf(request.status, request.responseText));
    request.onerror = () => reject(unreachable());
    request.onabort = resolve;
    request.send(file);
  });
}

/** @param {File} file @param {Record<string, string>} labels */
function enqueue(file, labels) {
  const request = new XMLHttpRequest();
  const bar = h("progress", { value: 0, "aria-label": `Sending ${file.name}` });
  const cancel = () => {
    row.remove();
    request.abort();
  };
  const head = (/** @type {string} */ text) =>
    h(
      "div",
      { class: "row spread" },
      h("strong", {}, file.name),
      h("button", { class: "quiet", onclick: cancel }, text),
    );
  const row = h("li", {}, head("Cancel"), bar);
  request.upload.onprogress = ({ loaded, total }) => {
    bar.value = loaded / (total || 1);
  };
  sending.append(row);
  const send = async () => {
    if (!row.parentNode) return;
    if (file.size > largest)
      throw new Error(`an upload is at most ${number(largest / 1e6, 1)} MB; add this with \`earmark index\``);
    await post(file, url("uploads", { name: file.name, ...labels }), request);
    row.remove();
  };
  queue = queue.then(send).catch((error) => void fill(row, head("Dismiss"), problem(error)));
}

/** @param {Upload} upload */
const uploadRow = ({ name, state, progress, recording_id, problem: trouble }) =>
  h(
    "li",
    {},
    h(
      "div",
      { class: "row spread" },
      h("strong", {}, recording_id ? h("a", { href: link(recordingPath(recording_id)) }, name) : name),
      h("span", { class: state === "added" ? "good" : state === "failed" ? "bad" : "" }, STATES[state]),
    ),
    state === "listening" && h("progress", { value: progress || null, "aria-label": `Listening to ${name}` }),
    trouble && h("p", { class: "caution" }, sentence(trouble)),
  );

function uploadForm() {
  const picker = h("input", { type: "file", name: "files", multiple: true, required: true, "aria-label": "Files" });
  /** @param {DragEvent} event */
  const drag = (event) => {
    event.preventDefault();
    zone.classList.toggle("over", event.type === "dragover");
    if (event.type === "drop" && event.dataTransfer) picker.files = event.dataTransfer.files;
  };
  const zone = h(
    "div",
    { class: "drop stack", ondragover: drag, ondragleave: drag, ondrop: drag },
    "Drop audio or video files here, or choose them.",
    picker,
  );
  const outcome = h("div", { class: "stack" });
  const zones = h(
    "datalist",
    { id: "zones" },
    Intl.supportedValuesOf("timeZone").map((value) => h("option", { value })),
  );
  /** @param {FormData} form */
  const submit = (form) => {
    const [station, day, time, timezone] = ["station", "day", "time", "timezone"].map((name) => String(form.get(name)));
    const files = [...(picker.files ?? [])];
    if (time && !day) return fill(outcome, problem("give the date too, or no time"));
    if (time && files.length > 1)
      return fill(
        outcome,
        problem("several files cannot start at one time; add them one by one, or give only the date"),
      );
    for (const file of files) enqueue(file, { station, time: `${day} ${time}`.trim(), timezone });
    picker.value = "";
    return fill(outcome);
  };
  return h(
    "form",
    { class: "card stack", onsubmit: onSubmit(submit) },
    h("h1", {}, "Add recordings"),
    zone,
    h(
      "div",
      { class: "row fields" },
      field("Station", h("input", { name: "station", size: 14 })),
      field("Date", h("input", { name: "day", type: "date" })),
      field("Start time", h("input", { name: "time", type: "time" })),
      field(
        "Time zone",
        h("input", {
          name: "timezone",
          list: "zones",
          size: 14,
          value: Intl.DateTimeFormat().resolvedOptions().timeZone,
        }),
      ),
      zones,
    ),
    h("p", { class: "faint" }, "These are optional. Filters and trends by station or date need them."),
    outcome,
    h("div", {}, h("button", { class: "primary" }, "Upload")),
  );
}

/** @param {Visit} visit */
export function add({ root, session, signal }) {
  setTitle("Add recordings");
  if (session.access !== "full") {
    fill(
      root,
      empty("You can only read this archive", "To add recordings, sign out, and sign in with the full token."),
    );
    return;
  }
  const arrived = h("div", { class: "stack" });
  fill(root, h("div", { class: "stack narrow" }, uploadForm(), card("Uploads", sending, arrived)));
  let shown = "";
  every(1, signal, async () => {
    try {
      const status = /** @type {Uploads} */ (await get(url("uploads"), signal));
      largest = status.largest;
      if (shown === JSON.stringify(status)) return;
      shown = JSON.stringify(status);
      const none = h("p", { class: "faint" }, "Once a file has been sent, it is heard even if you close this page.");
      fill(arrived, status.uploads.length ? h("ul", { class: "list" }, status.uploads.map(uploadRow)) : none);
    } catch (error) {
      shown = "";
      fill(arrived, problem(error));
    }
  });
}

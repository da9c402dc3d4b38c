// Plays hits from lists, one at a time.
/** @import { Span } from "./types.js" */
import { recordingPath, request, url } from "./api.js";
import { h } from "./dom.js";
import { notify } from "./widgets.js";

/** In seconds. */
const BEFORE = 2;
const AFTER = 6;

/** A media element does not say why it failed, so the server is asked. @param {HTMLAudioElement} audio */
export function explainFailure(audio) {
  const broken = () => notify("the sound broke off; press play to try again");
  request(audio.src, { headers: { Range: "bytes=0-44" } }).then(broken, notify);
}

/** Makes buttons that play a hit with the words around it. They stop on `signal`. @param {AbortSignal} signal */
export function playButtons(signal) {
  const audio = new Audio();
  /** @type {HTMLElement | undefined} */
  let pressed;
  const stop = () => {
    audio.pause();
    pressed?.setAttribute("aria-pressed", "false");
    pressed = undefined;
  };
  audio.onended = stop;
  audio.onerror = () => {
    stop();
    explainFailure(audio);
  };
  signal.addEventListener("abort", stop);

  /** @param {string} id of the recording @param {Span} span @param {string} name */
  return (id, { start, end }, name) => {
    const onclick = () => {
      const wasPlaying = pressed === button;
      stop();
      if (wasPlaying) return;
      pressed = button;
      button.ariaPressed = "true";
      audio.src = url(`${recordingPath(id)}/audio`, {
        start: Math.max(0, start - BEFORE).toFixed(2),
        end: (end + AFTER).toFixed(2),
      });
      audio.play().catch(() => {});
    };
    const button = h("button", { class: "play", "aria-label": `Play ${name}`, "aria-pressed": "false", onclick });
    return button;
  };
}

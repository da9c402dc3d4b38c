// Numbers and times as people read them.
/** @import { Whence } from "./types.js" */

/** @param {number} value */
export const number = (value, digits = 0) => value.toLocaleString("en", { maximumFractionDigits: digits });

/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

/** A place in a recording, as `1:02:03`. @param {number} seconds */
export function clock(seconds, digits = 0) {
  const [whole, fraction] = (digits ? seconds : Math.floor(seconds)).toFixed(digits).split(".");
  const [hours, minutes, rest] = [+whole / 3600, (+whole / 60) % 60, +whole % 60].map(Math.floor);
  const parts = hours ? [hours, minutes, rest] : [minutes, rest];
  return (
    parts.map((part, place) => String(part).padStart(place ? 2 : 1, "0")).join(":") + (digits ? `.${fraction}` : "")
  );
}

/** The seconds in `83.5` or `1:23,5`, or NaN. @param {string} text */
export function parseClock(text) {
  const plain = text.normalize("NFKC").trim().replace(",", ".");
  if (!/^(\d+:){0,2}\d+(\.\d*)?$/.test(plain)) return Number.NaN;
  return plain.split(":").reduce((sum, part) => 60 * sum + Number(part), 0);
}

/** @param {number} seconds */
export function length(seconds) {
  if (seconds < 90) return `${number(seconds, seconds < 10 ? 1 : 0)} s`;
  return seconds < 5400 ? `${number(seconds / 60)} min` : `${number(seconds / 3600, 1)} h`;
}

/** A zoned time as the station's own clock showed it. @param {string} time */
export const stamp = (time) => time.slice(0, 19).replace("T", " ");

/** @param {Partial<Whence>} whence */
export const aired = ({ time, date }) => (time ? stamp(time) : date);

/** @param {Whence} whence */
export const fileName = ({ recording }) => recording.split(/[/\\]/).findLast(Boolean) ?? recording;

/** A word of the API or a message of the server, as the start of a sentence. @param {string} text */
export const sentence = (text) => text.replace(/^[a-z](?![^ ]*[./])/, (letter) => letter.toUpperCase());

/** @param {string} name such as `dead_air` */
export const label = (name) => sentence(name.replaceAll("_", " "));

// Draws counts by day.
/** @import uPlotType from "uplot" */
import { colour, h, onRestyle } from "./dom.js";
import { number } from "./format.js";

/** @typedef {{ name: string, colour: string, values: (number | null)[] }} Series A null is a day not listened to. */

const uPlot = /** @type {typeof uPlotType} */ (Reflect.get(globalThis, "uPlot"));
const DAY = 86_400;

/** @param {number} seconds at the start of a day in UTC */
const dayOf = (seconds) => new Date(1000 * seconds).toISOString().slice(0, 10);

/** Shades the days in which no series has a value. @param {uPlotType} plot */
function shadeGaps(plot) {
  const [days, ...series] = plot.data;
  const { ctx, bbox } = plot;
  ctx.fillStyle = colour("silence");
  for (const [place, day] of Array.from(days).entries()) {
    if (series.some((values) => values[place] != null)) continue;
    const [left, right] = [day - DAY / 2, day + DAY / 2].map((it) => Math.round(plot.valToPos(it, "x", true)));
    ctx.fillRect(left, bbox.top, right - left, bbox.height);
  }
}

/**
 * @param {{ title: string, days: string[], series: Series[], height: number, isBars?: boolean, isWhole?: boolean }} chart
 * @param {AbortSignal} signal
 * @param {(day: string) => void} onPick
 */
export function dayChart({ title, days, series, height, isBars, isWhole }, signal, onPick) {
  const box = h("div", { class: "chart", role: "img", "aria-label": `${title}. The table below has the totals.` });
  const times = days.map((day) => Date.parse(day) / 1000);
  const axis = {
    stroke: () => colour("faint"),
    grid: { stroke: () => colour("rule"), width: 1 },
    ticks: { show: false },
  };
  const steps = [1, 10, 100, 1e3, 1e4, 1e5, 1e6].flatMap((it) => [it, 2 * it, 5 * it]);
  const plot = new uPlot(
    {
      width: 300,
      height,
      padding: [10, 10, 0, 0],
      scales: {
        x: { time: false, range: () => [times[0] - DAY / 2, times[times.length - 1] + DAY / 2] },
        y: { range: (_, __, most) => [0, 1.1 * most || 1] },
      },
      cursor: { y: false, drag: { x: false }, sync: { key: "days" } },
      axes: [
        {
          ...axis,
          grid: { show: false },
          size: 30,
          space: 90,
          incrs: [1, 2, 7, 14, 28, 91, 182, 364, 1820, 3640].map((it) => it * DAY),
          values: (_, splits) => splits.map(dayOf),
        },
        { ...axis, ...(isWhole && { incrs: steps }) },
      ],
      series: [
        { label: "Day", value: (_, day) => (day == null ? "–" : dayOf(day)) },
        ...series.map((it) => ({
          label: it.name,
          stroke: it.colour,
          width: isBars ? 0 : 2,
          value: (
            /** @type {uPlotType} */ _,
            /** @type {number | null} */ value,
            /** @type {number} */ __,
            /** @type {number | null} */ place,
          ) => (place == null ? "–" : value == null ? "not listened to" : number(value, 2)),
          ...(isBars
            ? { fill: it.colour, paths: uPlot.paths.bars?.({ size: [0.8, 40] }), points: { show: false } }
            : { points: { show: true, size: days.length > 120 ? 3 : 6, fill: it.colour } }),
        })),
      ],
      hooks: { drawClear: [shadeGaps] },
    },
    [times, ...series.map((it) => it.values)],
    box,
  );
  plot.over.addEventListener("click", () => plot.cursor.idx != null && onPick(days[plot.cursor.idx]));
  onRestyle(box, signal, () => {
    plot.setSize({ width: box.clientWidth, height });
    plot.redraw(false);
  });
  signal.addEventListener("abort", () => plot.destroy());
  return box;
}

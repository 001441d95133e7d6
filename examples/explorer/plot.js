import { columnToValues, isFloat, isInteger } from "varve/columnar";
import { FileBatch, TableConfig } from "varve/delta-protocol";
import { svg } from "./dom.js";

const AREA = { left: 72, right: 890, top: 8, bottom: 306 };
const LEAST_SIDE = 3;

export const isNumeric = ({ type }) => isInteger(type) || isFloat(type) || type.kind === "decimal";
const isTime = ({ type }) => type.kind === "date" || type.kind === "timestamp";
export const canPlot = (field) => isNumeric(field) || isTime(field);

/** Each file's least and greatest value of a column, from the log alone; NaN where the log does not say. */
function spansOf(snapshot, files, field) {
  const bounds = FileBatch.fromAdds(files).bounds(new TableConfig(snapshot.protocol, snapshot.metadata), [field.name]);
  const toNumber = (value) =>
    isTime(field) ? Date.parse(value?.replace(/(T.*\d)$/, "$1Z")) : Number(value ?? Number.NaN);
  const [min, max] = [bounds?.min, bounds?.max].map((column) => (column ? columnToValues(column).map(toNumber) : []));
  return files.map((_, index) => [min[index], max[index]]);
}

function axisOf(field, spans, from, to) {
  const low = spans.reduce((least, [min]) => Math.min(least, min), Number.POSITIVE_INFINITY);
  const high = spans.reduce((most, [, max]) => Math.max(most, max), Number.NEGATIVE_INFINITY);
  const margin = (high - low || Math.abs(low) || 1) * 0.02;
  const [start, width] = [low - margin, high - low + 2 * margin];
  const magnitude = 10 ** Math.floor(Math.log10(width / 8));
  const step = magnitude * [1, 2, 5, 10].find((factor) => width / (magnitude * factor) <= 8);
  const ticks = Array.from({ length: 9 }, (_, index) => (Math.ceil(start / step) + index) * step);
  const [first, last] = width < 86_400_000 ? [11, 19] : [0, 10];
  return {
    ticks: ticks.filter((tick) => tick <= start + width),
    place: (value) => from + ((value - start) / width) * (to - from),
    label: (value) =>
      isTime(field) ? new Date(value).toJSON()?.slice(first, last) : String(Number(value.toPrecision(12))),
  };
}

function grid(x, y) {
  const { left, right, top, bottom } = AREA;
  return [
    ...x.ticks.flatMap((tick) => [
      svg("line", { x1: x.place(tick), x2: x.place(tick), y1: top, y2: bottom }),
      svg("text", { x: x.place(tick), y: bottom + 16, "text-anchor": "middle" }, x.label(tick)),
    ]),
    ...y.ticks.flatMap((tick) => [
      svg("line", { x1: left, x2: right, y1: y.place(tick), y2: y.place(tick) }),
      svg("text", { x: left - 8, y: y.place(tick) + 4, "text-anchor": "end" }, y.label(tick)),
    ]),
  ];
}

/** A box for each file, with those in `readPaths` lit and on top, and a note of any that have no bounds. */
export function drawFiles(snapshot, files, readPaths, [xField, yField]) {
  const note = (text) => svg("text", { x: AREA.left + 8, y: AREA.top + 14 }, text);
  if (!xField || !yField) return [note("The table has no column of numbers or times to plot.")];
  if (files.length === 0) return [note("This version has no files.")];
  const [xs, ys] = [xField, yField].map((field) => spansOf(snapshot, files, field));
  const boxes = files
    .map(({ path }, index) => ({ path, isRead: readPaths.has(path), x: xs[index], y: ys[index] }))
    .filter((box) => [...box.x, ...box.y].every(Number.isFinite))
    .sort((a, b) => a.isRead - b.isRead);
  const notes = boxes.length < files.length ? [note(`Files with no bounds here: ${files.length - boxes.length}`)] : [];
  if (boxes.length === 0) return notes;
  const x = axisOf(
    xField,
    boxes.map((box) => box.x),
    AREA.left,
    AREA.right,
  );
  const y = axisOf(
    yField,
    boxes.map((box) => box.y),
    AREA.bottom,
    AREA.top,
  );
  const drawn = svg("g", {});
  for (const box of boxes) {
    const [[left, right], [bottom, top]] = [box.x.map(x.place), box.y.map(y.place)];
    const size = { width: Math.max(LEAST_SIDE, right - left), height: Math.max(LEAST_SIDE, bottom - top) };
    drawn.append(
      svg("rect", { class: box.isRead ? "read" : "", x: left, y: top, rx: 2, ...size }, svg("title", {}, box.path)),
    );
  }
  return [...grid(x, y), drawn, ...notes];
}

import type { Part, ShownColumn, View } from "../contract.ts";
import { svg } from "./dom.ts";

const AREA = { left: 120, right: 850, top: 8, bottom: 306 };
const LEAST_SIDE = 3;
const MAX_TICKS = 7;
const [SECOND, DAY] = [1000, 86_400_000];
/** Steps that fall on whole seconds, minutes and hours. */
const CLOCK_STEPS = [1, 5, 15, 60, 300, 900, 3600, 10_800, 21_600, 43_200].map((seconds) => seconds * SECOND);

interface Axis {
  readonly ticks: readonly number[];
  place(value: number): number;
  label(value: number): string;
}

function roundStep(least: number): number {
  const magnitude = 10 ** Math.floor(Math.log10(least));
  return magnitude * [1, 2, 5, 10].find((factor) => magnitude * factor >= least)!;
}

/** A label names its tick's very value, so dates step by whole days. */
function stepOf({ scale }: ShownColumn, least: number): number {
  if (scale === "number") return roundStep(least);
  return (scale === "time" && CLOCK_STEPS.find((step) => step >= least)) || DAY * roundStep(Math.max(1, least / DAY));
}

function axisOf(column: ShownColumn, spans: readonly (readonly [number, number])[], from: number, to: number): Axis {
  const low = Math.min(...spans.map(([min]) => min));
  const high = Math.max(...spans.map(([, max]) => max));
  const isNumber = column.scale === "number";
  const margin = (high - low) * 0.02 || (isNumber ? Math.abs(low) * 0.02 || 1 : column.scale === "date" ? DAY : SECOND);
  const [start, width] = [low - margin, high - low + 2 * margin];
  const step = stepOf(column, width / MAX_TICKS);
  const ticks = Array.from({ length: MAX_TICKS + 1 }, (_, index) => (Math.ceil(start / step) + index) * step);
  const [first, last] = step >= DAY ? [0, 10] : step >= 60 * SECOND ? [0, 16] : [11, 19];
  return {
    ticks: ticks.filter((tick) => tick <= start + width),
    place: (value) => from + ((value - start) / width) * (to - from),
    label: (value) =>
      isNumber
        ? String(Number(value.toPrecision(12)))
        : (new Date(value).toJSON()?.slice(first, last).replace("T", " ") ?? ""),
  };
}

function grid(x: Axis, y: Axis): SVGElement[] {
  const { left, right, top, bottom } = AREA;
  return [
    ...x.ticks.flatMap((tick) => [
      svg("line", { x1: x.place(tick), x2: x.place(tick), y1: top, y2: bottom }),
      svg("text", { class: "x", x: x.place(tick), y: bottom + 16, "text-anchor": "middle" }, x.label(tick)),
    ]),
    ...y.ticks.flatMap((tick) => [
      svg("line", { x1: left, x2: right, y1: y.place(tick), y2: y.place(tick) }),
      svg("text", { x: left - 8, y: y.place(tick) + 4, "text-anchor": "end" }, y.label(tick)),
    ]),
  ];
}

/** A box for each part that has bounds, with those that are read lit and on top. Nothing if none has. */
export function drawParts({ parts, axes: [xColumn, yColumn] }: View): SVGElement[] {
  const boxes = parts.filter(({ x, y }) => x && y).reverse();
  if (!xColumn || !yColumn || boxes.length === 0) return [];
  const x = axisOf(
    xColumn,
    boxes.map((box) => box.x!),
    AREA.left,
    AREA.right,
  );
  const y = axisOf(
    yColumn,
    boxes.map((box) => box.y!),
    AREA.bottom,
    AREA.top,
  );
  const draw = (box: Part): SVGElement => {
    const [left, right, bottom, top] = [x.place(box.x![0]), x.place(box.x![1]), y.place(box.y![0]), y.place(box.y![1])];
    const [width, height] = [Math.max(LEAST_SIDE, right - left), Math.max(LEAST_SIDE, bottom - top)];
    const corner = { x: (left + right - width) / 2, y: (top + bottom - height) / 2 };
    return svg(
      "rect",
      { class: box.isRead ? "read" : "", ...corner, width, height, rx: 2 },
      svg("title", {}, box.name),
    );
  };
  const unplotted = parts.length - boxes.length;
  const notes =
    unplotted > 0 ? [svg("text", { x: AREA.left + 8, y: AREA.top + 14 }, `With no bounds here: ${unplotted}`)] : [];
  return [...grid(x, y), svg("g", {}, ...boxes.map(draw)), ...notes];
}

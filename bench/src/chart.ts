import type { Comparison } from "./report.ts";

/** The rows that the README's chart shows, in order. */
const LABELS: Readonly<Record<string, string>> = {
  scan: "Full scan",
  write: "Write",
  lookup: "Point lookup, 50 files",
  appends: "500 appends of 10 rows",
  delete: "DELETE 0.1%, by rewrite",
  update: "UPDATE 0.1%, by rewrite",
  merge: "MERGE 50k, by rewrite",
  "delete-vectors": "DELETE 0.1%, with vectors",
  "update-vectors": "UPDATE 0.1%, with vectors",
  "merge-vectors": "MERGE 50k, with vectors",
  compact: "Compact 1,000 files",
  "z-order": "Z-order",
  "big-log-list": "1M files: list a partition",
};

const [WIDTH, BAR_START, BAR_WIDTH, TOP, ROW_HEIGHT] = [660, 200, 400, 38, 24];

/** An SVG bar chart of the ratios to delta-rs with the addon on, for the charted rows that were measured. */
export function formatChart(comparisons: readonly Comparison[], peerVersion: string): string {
  const bars = Object.entries(LABELS).flatMap(([name, label]) => {
    const { ratio } = comparisons.find((it) => it.work === name && it.native && it.peer?.name === "delta-rs") ?? {};
    return ratio === undefined ? [] : { label, ratio };
  });
  const scale = BAR_WIDTH / Math.max(1, ...bars.map(({ ratio }) => ratio));
  const [bottom, level] = [TOP + bars.length * ROW_HEIGHT, Math.round(BAR_START + scale)];
  const shapes = bars.flatMap(({ label, ratio }, index) => {
    const [y, length] = [TOP + index * ROW_HEIGHT, Math.round(ratio * scale)];
    return [
      `<text x="${BAR_START - 8}" y="${y + 12}" text-anchor="end">${label}</text>`,
      `<rect x="${BAR_START}" y="${y}" width="${length}" height="16" fill="#2f6f9f"/>`,
      `<text x="${Math.max(level, BAR_START + length) + 6}" y="${y + 12}">${ratio.toFixed(1)}×</text>`,
    ];
  });
  const size = `width="${WIDTH}" height="${bottom + 20}"`;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="sans-serif" font-size="13" role="img">`,
    "<title>How many times as fast as delta-rs Varve is</title>",
    `<rect ${size} fill="#fff"/>`,
    `<text x="12" y="22" font-weight="bold">Times as fast as delta-rs ${peerVersion}</text>`,
    ...shapes,
    `<line x1="${level}" y1="${TOP - 6}" x2="${level}" y2="${bottom}" stroke="#444" stroke-dasharray="3"/>`,
    `<text x="${level}" y="${bottom + 13}" text-anchor="middle">1×</text>`,
    "</svg>\n",
  ].join("\n");
}

import { type Comparison, everydayRatios } from "./report.ts";

const [WIDTH, BAR_START, BAR_WIDTH, TOP, ROW_HEIGHT] = [700, 290, 350, 38, 24];

/** An SVG bar chart of the ratios to delta-rs with the addon on, for the everyday rows that were measured. */
export function formatChart(comparisons: readonly Comparison[], peerVersion: string): string {
  const bars = everydayRatios(comparisons);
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

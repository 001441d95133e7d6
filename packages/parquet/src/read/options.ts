import { checkOptions, VarveError } from "@varve/base";
import type { OpenOptions, ReadLimits, ReadOptions } from "./types.ts";

export const OPEN_OPTIONS = [
  "name",
  "metadata",
  "kernels",
  "codecs",
  "limits",
  "verifyChecksums",
  "int96",
  "coalesceBytes",
  "signal",
];
const READ_OPTIONS = ["columns", "rowGroups", "rows", "rowNumbers", "signal"];

const CODECS = ["uncompressed", "snappy", "gzip", "brotli", "lz4", "zstd", "lz4_raw"];

/** Each limit's default, and the most that it can be. */
const LIMITS: Readonly<Record<keyof ReadLimits, readonly [number, number]>> = {
  footerBytes: [256 << 20, 2 ** 32],
  pageBytes: [2 ** 31 - 1, 2 ** 31 - 1],
  decodedBytes: [2 ** 32, Number.MAX_SAFE_INTEGER],
  nestingDepth: [202, 250],
};

export function demand(holds: boolean, option: string, expected: string): void {
  if (!holds) throw new VarveError("INVALID_OPTION", `${option} must be ${expected}.`, { option });
}

export function isCount(value: unknown, most: number = Number.MAX_SAFE_INTEGER): boolean {
  return typeof value === "number" && Number.isInteger(value) && value >= 0 && value <= most;
}

export function limitsOf(given: Partial<ReadLimits> = {}): ReadLimits {
  checkOptions("limits", given, Object.keys(LIMITS));
  const limits = Object.entries(LIMITS).map(([name, [usual, most]]) => {
    const limit = given[name as keyof ReadLimits] ?? usual;
    demand(isCount(limit, most), `limits.${name}`, `a whole number from 0 to ${most}`);
    return [name, limit];
  });
  return Object.fromEntries(limits);
}

export function checkOpenOptions(options: OpenOptions): void {
  checkOptions("openParquet", options, OPEN_OPTIONS);
  const { int96 = "micro", coalesceBytes = 0, verifyChecksums = true, codecs = {} } = options;
  demand(["micro", "exact", "nano"].includes(int96), "int96", '"micro", "exact" or "nano"');
  demand(isCount(coalesceBytes), "coalesceBytes", "a whole number of bytes");
  demand(typeof verifyChecksums === "boolean", "verifyChecksums", "true or false");
  checkOptions("codecs", codecs, CODECS);
  for (const [name, codec] of Object.entries(codecs)) {
    checkOptions(`codecs.${name}`, codec ?? {}, ["compress", "decompress"]);
    demand(["undefined", "function"].includes(typeof codec?.decompress), `codecs.${name}.decompress`, "a function");
  }
}

export function checkRowGroup(index: number, count: number): void {
  demand(isCount(index, count - 1), "rowGroup", `a whole number below ${count}, the number of row groups`);
}

export function checkReadOptions(options: ReadOptions, rowGroupCount: number): void {
  checkOptions("read", options, READ_OPTIONS);
  const { rowGroups = [], rows = [], rowNumbers = false } = options;
  demand(Array.isArray(rowGroups), "rowGroups", "an array of numbers");
  for (const index of rowGroups) checkRowGroup(index, rowGroupCount);
  const valid = Array.isArray(rows) && rows.every((range) => isCount(range?.end) && isCount(range.start, range.end));
  demand(valid, "rows", "an array of { start, end }, whole numbers with start no greater than end");
  demand(typeof rowNumbers === "boolean", "rowNumbers", "true or false");
}

import type { EncodeRequest } from "@varve/base";
import { maxDefinition } from "../levels.ts";
import { type Dictionary, dictionaryFor, looksUnique, numberValues } from "./dictionary.ts";
import type { Levels } from "./levels.ts";
import { plainBytes, type Values } from "./values.ts";

/** A place between two rows of a chunk. */
export interface Boundary {
  readonly row: number;
  readonly entry: number;
  readonly value: number;
}

export interface PlannedPage {
  readonly start: Boundary;
  readonly end: Boundary;
  readonly dictionary: Dictionary | null;
}

/** The start of the row that holds a value. */
function rowOfValue(
  { length, definitions, repetitions }: Levels,
  defined: number,
  wanted: number,
): Omit<Boundary, "row"> {
  let rowEntry = 0;
  let rowValue = 0;
  for (let entry = 0, value = 0; entry < length && value <= wanted; entry++) {
    if (repetitions === null || repetitions[entry] === 0) {
      rowEntry = entry;
      rowValue = value;
    }
    if (definitions === null || definitions[entry] === defined) value++;
  }
  return { entry: rowEntry, value: rowValue };
}

/** The boundary that many rows on, or at the entry `stop` if that comes first. */
function advance(levels: Levels, defined: number, from: Boundary, rows: number, stop: number): Boundary {
  const { definitions, repetitions } = levels;
  let taken = Math.min(rows, stop - from.entry);
  let entry = from.entry + taken;
  if (repetitions !== null) {
    taken = 0;
    for (entry = from.entry; entry < stop; entry++) {
      if (repetitions[entry] !== 0) continue;
      if (taken === rows) break;
      taken++;
    }
  }
  let values = entry - from.entry;
  if (definitions !== null) for (let i = from.entry; i < entry; i++) values -= definitions[i] === defined ? 0 : 1;
  return { row: from.row + taken, entry, value: from.value + values };
}

function chooseDictionary(request: EncodeRequest, levels: Levels, values: Values): [Dictionary | null, number] {
  const { leaf, dictionaryBytes } = request;
  if (dictionaryBytes === 0 || leaf.physicalType === "BOOLEAN" || looksUnique(values)) return [null, 0];
  const numbering = numberValues(values, dictionaryBytes);
  const end =
    numbering.ids.length === values.count
      ? { entry: levels.length, value: values.count }
      : rowOfValue(levels, maxDefinition(request.leaf), numbering.ids.length);
  const dictionary = dictionaryFor(values, numbering, end.value);
  return [dictionary, dictionary === null ? 0 : end.entry];
}

/** Cuts a chunk into pages of whole rows. Those that use the dictionary, if there is one, come first. */
export function planPages(request: EncodeRequest, levels: Levels, values: Values): PlannedPage[] {
  const [chunkDictionary, dictionaryEnd] = chooseDictionary(request, levels, values);
  const defined = maxDefinition(request.leaf);
  const pages: PlannedPage[] = [];
  let start: Boundary = { row: 0, entry: 0, value: 0 };
  let rows = request.pageRows;
  while (start.entry < levels.length) {
    const dictionary = start.entry < dictionaryEnd ? chunkDictionary : null;
    const end = advance(levels, defined, start, rows, dictionary === null ? levels.length : dictionaryEnd);
    const bitsEach = dictionary?.idBits ?? (request.leaf.physicalType === "BOOLEAN" ? 1 : 0);
    const bytes =
      bitsEach > 0 ? ((end.value - start.value) * bitsEach) / 8 : plainBytes(values, start.value, end.value);
    const taken = end.row - start.row;
    // The next try, for this page or the one after it, takes as many rows as would have filled this one.
    rows = Math.max(1, Math.min(request.pageRows, Math.floor((taken * request.pageBytes) / Math.max(1, bytes))));
    if (taken > 1 && bytes > request.pageBytes * 1.125) continue;
    pages.push({ start, end, dictionary });
    start = end;
  }
  return pages;
}

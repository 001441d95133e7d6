import type { AppTransaction } from "@varve/table";
import { InvalidArgumentError } from "commander";

export type Pair = readonly [name: string, value: string];

export function wholeNumber(text: string): number {
  if (/^\d+$/.test(text) && Number.isSafeInteger(Number(text))) return Number(text);
  throw new InvalidArgumentError("Give a whole number, 0 or more.");
}

/** A version if it is a number, and otherwise a time. The library checks either. */
export function versionOrTime(text: string): number | string {
  return /^\d+$/.test(text) ? Number(text) : text;
}

/** Splits at commas, except within backticks. */
export function names(text: string, earlier: readonly string[] = []): string[] {
  const parts = (text.match(/(?:`[^`]*`|[^,])+/g) ?? []).map((name) => name.trim());
  if (parts.length === 0 || parts.includes("")) throw new InvalidArgumentError("Give names with commas between them.");
  return [...earlier, ...parts];
}

export function lineNumbers(text: string, earlier: readonly number[] = []): number[] {
  return [...earlier, ...names(text).map(wholeNumber)];
}

export function repeated(text: string, earlier: readonly string[] = []): string[] {
  return [...earlier, text];
}

/** NAME=VALUE, split at the first equals sign outside backticks. */
export function pairs(text: string, earlier: readonly Pair[] = []): Pair[] {
  const [, spelled = "", value = ""] = /^((?:`[^`]*`|[^=`])+)=(.*)$/s.exec(text) ?? [];
  const name = spelled.trim();
  if (name === "") throw new InvalidArgumentError("Give a name, an equals sign and a value.");
  if (earlier.some(([other]) => other === name)) throw new InvalidArgumentError(`${name} is given twice.`);
  return [...earlier, [name, value]];
}

export function transactions(text: string, earlier: readonly AppTransaction[] = []): AppTransaction[] {
  const [, appId, version] = /^(.+):(\d+)$/s.exec(text) ?? [];
  if (appId === undefined) throw new InvalidArgumentError("Give an application and a number, as in loader:12.");
  return [...earlier, { appId, version: BigInt(version!) }];
}

export function byteSize(text: string): number {
  const [, amount, prefix = ""] = /^(\d+(?:\.\d+)?) ?(?:([kmg])i?)?b?$/i.exec(text) ?? [];
  const bytes = Math.round(Number(amount) * 1024 ** " kmg".indexOf(prefix.toLowerCase() || " "));
  if (!(bytes >= 1)) throw new InvalidArgumentError("Give a size, as in 1048576, 64MB or 1GiB.");
  return bytes;
}

const UNITS: readonly (readonly [RegExp, number])[] = [
  [/^(ms|milliseconds?)$/, 1],
  [/^(s|sec|seconds?)$/, 1000],
  [/^(m|min|minutes?)$/, 60_000],
  [/^(h|hours?)$/, 3_600_000],
  [/^(d|days?)$/, 86_400_000],
  [/^(w|weeks?)$/, 604_800_000],
];

/** Milliseconds. Only zero may go without a unit, since a wrong guess at one could delete data. */
export function duration(text: string): number {
  const [, amount, unit = ""] = /^(\d+(?:\.\d+)?) ?([a-z]+)$/.exec(text) ?? [];
  const scale = UNITS.find(([spelling]) => spelling.test(unit))?.[1];
  if (text === "0") return 0;
  if (scale === undefined) throw new InvalidArgumentError("Give a number and a unit, as in 500ms, 10s, 12h or 7d.");
  return Math.round(Number(amount) * scale);
}

export function delimiter(text: string): string {
  if (text === "\\t" || text === "tab") return "\t";
  if (text === "" || /["\r\n]/.test(text))
    throw new InvalidArgumentError("Give a character such as ; or the word tab.");
  return text;
}

/** Commander would keep the last of two. */
export function once(text: string, earlier: string | undefined): string {
  if (earlier !== undefined) throw new InvalidArgumentError("It is given twice.");
  if (text.trim() === "") throw new InvalidArgumentError("It is empty.");
  return text;
}

/** As `once`. A dropped --where would widen a delete. */
export function condition(text: string, earlier: string | undefined): string {
  if (earlier !== undefined) throw new InvalidArgumentError("It is given twice. Join the conditions with AND.");
  if (text.trim() === "") throw new InvalidArgumentError("It is empty. For every row, give true.");
  return text;
}

import { VarveError } from "@varve/base";
import { type Column, isValid, listOf } from "@varve/columnar";
import { cast } from "../cast.ts";
import { coerce } from "../coerce.ts";
import { invalidArgument, unsupported } from "../errors.ts";
import {
  type Compute,
  type Context,
  constant,
  constantValue,
  type Definitions,
  eager,
  type Node,
  runsAs,
  scalar,
  shared,
} from "../plan.ts";
import { BINARY, INT, isNumeric, LONG, STRING } from "../sql-types.ts";
import { build, reader, rowMask } from "../vectors.ts";
import { reverseArray } from "./arrays.ts";
import { isNull } from "./comparison.ts";
import { caseWhen } from "./conditional.ts";
import { simple, withInstruction } from "./define.ts";

/** A few bytes of SQL could otherwise ask for gigabytes. */
const LONGEST_TEXT = 2 ** 24;

const SURROGATE = /[\ud800-\udfff]/;

function repeat(text: string, times: number): string {
  if (text.length * times <= LONGEST_TEXT) return text.repeat(Math.max(times, 0));
  throw new VarveError("LIMIT_EXCEEDED", `A string would be longer than ${LONGEST_TEXT} characters.`, {
    limit: LONGEST_TEXT,
  });
}

function trim(text: string, unwanted: string, start: boolean, end: boolean): string {
  const characters = [...text];
  let from = 0;
  let to = characters.length;
  while (start && from < to && unwanted.includes(characters[from]!)) from++;
  while (end && to > from && unwanted.includes(characters[to - 1]!)) to--;
  return to - from === characters.length ? text : characters.slice(from, to).join("");
}

/** With two arguments, the characters to drop come first. */
function trimmer(name: string, start: boolean, end: boolean): Definitions {
  const compute = (first: string, second?: string): string =>
    second === undefined ? trim(first, " ", start, end) : trim(second, first, start, end);
  return withInstruction(
    "trim",
    simple(name, [STRING, STRING], STRING, compute, 1),
    Number(start) + 2 * Number(end),
    1,
  );
}

function padder(name: "lpad" | "rpad"): Definitions {
  const compute = (text: string, width: number, filler = " "): string => {
    if (filler.length === 1 && width >= text.length && width <= LONGEST_TEXT && !SURROGATE.test(text))
      return name === "lpad" ? text.padStart(width, filler) : text.padEnd(width, filler);
    const [characters, fill] = [[...text], [...filler]];
    const missing = width - characters.length;
    if (missing <= 0 || fill.length === 0) return characters.slice(0, Math.max(width, 0)).join("");
    const padding = repeat(filler, Math.floor(missing / fill.length)) + fill.slice(0, missing % fill.length).join("");
    return name === "lpad" ? padding + text : text + padding;
  };
  const bind = simple(name, [STRING, INT, STRING], STRING, compute)[name]![2];
  const bindText = (args: Node[], context: Context): Node => {
    if (args[0]!.type.kind === "binary") throw unsupported(`${name} of binary values`);
    return bind(args, context);
  };
  return { [name]: [2, 3, bindText] };
}

/** Positions count characters from 1, and 0 means absent. */
function locate(needle: string, text: string, from = 1): number {
  if (from < 1) return 0;
  if (needle === "") return 1;
  const at = text.indexOf(needle, from === 1 ? 0 : [...text].slice(0, from - 1).join("").length);
  return at < 0 ? 0 : [...text.slice(0, at)].length + 1;
}

const position = (text: string, needle: string): number => locate(needle, text);

/** A NULL start gives 0, whatever the other arguments are. */
function locateFrom([needle, text, from]: Node[], context: Context): Node {
  const start = from && shared(coerce("locate", from, INT, context));
  const texts = [needle!, text!].map((node) => coerce("locate", node, STRING, context));
  if (!start) return scalar("locate", INT, texts.toReversed(), position, { ...runsAs("instr"), rightFirst: true });
  return caseWhen([isNull(start, true), constant(INT, 0), scalar("locate", INT, [...texts, start], locate)], context);
}

function substringIndex(text: string, delimiter: string, count: number): string {
  if (delimiter === "" || count === 0) return "";
  let at = count > 0 ? -1 : text.length;
  for (let left = Math.abs(count); left > 0; left--) {
    at = count > 0 ? text.indexOf(delimiter, at + 1) : at === 0 ? -1 : text.lastIndexOf(delimiter, at - 1);
    if (at < 0) return text;
  }
  return count > 0 ? text.slice(0, at) : text.slice(at + delimiter.length);
}

function splitPart(text: string, delimiter: string, part: number): string {
  if (part === 0) throw invalidArgument("split_part", "parts count from 1, or back from -1");
  return (delimiter === "" ? [text] : text.split(delimiter)).at(part > 0 ? part - 1 : part) ?? "";
}

function bindSplitPart(nodes: Node[], context: Context): Node {
  const args = nodes.map((node, at) => coerce("split_part", node, at < 2 ? STRING : INT, context));
  return scalar("split_part", STRING, args, splitPart, runsAs("split_part", { mayFail: !constantValue(args[2]!) }));
}

function translate(text: string, from: string, to: string): string {
  const [sources, targets] = [[...from], [...to]];
  let result = "";
  for (const character of text) {
    const at = sources.indexOf(character);
    result += at < 0 ? character : (targets[at] ?? "");
  }
  return result;
}

/** Adds a row to `texts`: no string, one, or those of a list. */
function textsOf(column: Column): (row: number, texts: string[]) => void {
  if (column.nullCount === column.length) return () => {};
  const mask = rowMask(column);
  if (column.layout !== "list") {
    const read = reader(column);
    return (row, texts) => isValid(column, row & mask) && texts.push(read(row) as string);
  }
  const addItem = textsOf(column.child);
  return (row, texts) => {
    if (!isValid(column, row & mask)) return;
    for (let at = column.offsets[row & mask]!; at < column.offsets[(row & mask) + 1]!; at++) addItem(at, texts);
  };
}

function concatWithSeparator(nodes: Node[], context: Context): Node {
  const args = nodes.map((node, at) =>
    at > 0 && node.type.kind === "list"
      ? cast(node, listOf(STRING), context)
      : coerce("concat_ws", node, STRING, context),
  );
  return eager("concat_ws", STRING, args, (columns, rows) => {
    const [separator, ...parts] = columns.map(textsOf);
    return build(STRING, rows, (row) => {
      const texts: string[] = [];
      separator!(row, texts);
      const between = texts.pop();
      if (between === undefined) return null;
      for (const add of parts) add(row, texts);
      return texts.join(between);
    });
  });
}

function hex([value]: Node[], context: Context): Node {
  if (isNumeric(value!.type)) {
    const digits = (number: bigint): string => BigInt.asUintN(64, number).toString(16).toUpperCase();
    return scalar("hex", STRING, [cast(value!, LONG, context)], digits);
  }
  const operand = value!.type.kind === "binary" ? value! : coerce("hex", value!, STRING, context);
  return scalar("hex", STRING, [cast(operand, BINARY, context)], (bytes: Uint8Array) =>
    Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0").toUpperCase()).join(""),
  );
}

function unhex(text: string): Uint8Array | null {
  if (!/^[0-9a-f]*$/i.test(text)) return null;
  return Uint8Array.from((text.length % 2 ? `0${text}` : text).match(/../g) ?? [], (pair) => Number.parseInt(pair, 16));
}

function reverse([value]: Node[], context: Context): Node {
  if (value!.type.kind === "list") return reverseArray(value!);
  const operand = coerce("reverse", value!, STRING, context);
  return scalar("reverse", STRING, [operand], (text: string) => [...text].reverse().join(""));
}

const ofText = (name: string, compute: Compute): Definitions => simple(name, [STRING], STRING, compute);
const upper = (text: string): string => text.toUpperCase();
const lower = (text: string): string => text.toLowerCase();
const character = (code: bigint): string => (code < 0n ? "" : String.fromCharCode(Number(code & 255n)));
const replace = (text: string, from: string, to = ""): string => (from === "" ? text : text.split(from).join(to));

/** The letters that stand for two have a third form, for the start of a word. */
const TITLE_FORMS = "\u01c5\u01c8\u01cb\u01f2";

function titled(word: string): string {
  if (word.charCodeAt(0) < 0x80) return upper(word[0]!) + lower(word).slice(1);
  const [first = ""] = word;
  const title =
    [...TITLE_FORMS].find((form) => lower(form) === lower(first)) ?? upper(first).replace(/(?<=^.).+/u, lower);
  return title + lower(word).slice(lower(first).length);
}

function editDistance(left: string, right: string): number {
  const others = [...right];
  const costs = Array.from({ length: others.length + 1 }, (_, at) => at);
  for (const character of left) {
    let diagonal = costs[0]!++;
    for (const [at, other] of others.entries()) {
      const replaced = diagonal + Number(character !== other);
      diagonal = costs[at + 1]!;
      costs[at + 1] = Math.min(replaced, diagonal + 1, costs[at]! + 1);
    }
  }
  return costs.at(-1)!;
}

export const STRING_FUNCTIONS: Definitions = {
  ...ofText("initcap", (text: string) => text.replace(/[^ ]+/g, titled)),
  ...simple("levenshtein", [STRING, STRING], INT, editDistance),
  ...simple("find_in_set", [STRING, STRING], INT, (item: string, items: string) => items.split(",").indexOf(item) + 1),
  reverse: [1, 1, reverse],
  ...trimmer("trim", true, true),
  ...trimmer("ltrim", true, false),
  ...trimmer("rtrim", false, true),
  ...simple("btrim", [STRING, STRING], STRING, (text: string, unwanted = " ") => trim(text, unwanted, true, true), 1),
  ...padder("lpad"),
  ...padder("rpad"),
  ...simple("repeat", [STRING, INT], STRING, repeat),
  ...simple("space", [INT], STRING, (count: number) => repeat(" ", count)),
  ...withInstruction("replace", simple("replace", [STRING, STRING, STRING], STRING, replace, 2)),
  ...simple("translate", [STRING, STRING, STRING], STRING, translate),
  locate: [2, 3, locateFrom],
  position: [2, 3, locateFrom],
  ...withInstruction("instr", simple("instr", [STRING, STRING], INT, position)),
  ...simple("substring_index", [STRING, STRING, INT], STRING, substringIndex),
  split_part: [3, 3, bindSplitPart],
  ...simple("ascii", [STRING], INT, (text: string) => text.codePointAt(0) ?? 0),
  ...simple("chr", [LONG], STRING, character),
  ...simple("char", [LONG], STRING, character),
  ...simple("unhex", [STRING], BINARY, unhex),
  hex: [1, 1, hex],
  concat_ws: [1, Infinity, concatWithSeparator],
};

import { type Column, type DataType, listOf, nulls } from "@varve/columnar";
import { coerce } from "../coerce.ts";
import { onData } from "../data.ts";
import { invalidArgument } from "../errors.ts";
import {
  type Context,
  constant,
  constantValue,
  type Definition,
  type Definitions,
  type Node,
  scalar,
  strict,
} from "../plan.ts";
import { BOOLEAN, INT, STRING } from "../sql-types.ts";
import { build, isLive, type Rows, reader, type Value } from "../vectors.ts";
import { lastCompiled } from "./define.ts";
import { compileRegex } from "./java-regex.ts";

/** Coerces the text and the pattern, and refuses a bad constant pattern before any row is read. */
function operands(name: string, nodes: readonly Node[], context: Context): [Node[], (pattern: string) => RegExp] {
  const args = nodes.map((node) => coerce(name, node, STRING, context));
  const regex = lastCompiled(compileRegex);
  const pattern = constantValue(args[1]!);
  if (typeof pattern === "string") regex(pattern);
  return [args, regex];
}

/** As `matchAll`, which would copy the pattern for every text. */
function matchesIn(text: string, regex: RegExp): RegExpExecArray[] {
  const matches: RegExpExecArray[] = [];
  regex.lastIndex = 0;
  for (let match = regex.exec(text); match; match = regex.exec(text)) {
    matches.push(match);
    if (match[0] === "") regex.lastIndex += (text.codePointAt(regex.lastIndex) ?? 0) > 0xffff ? 2 : 1;
  }
  return matches;
}

function firstMatch(text: string, regex: RegExp): RegExpExecArray | null {
  regex.lastIndex = 0;
  return regex.exec(text);
}

function rlike(nodes: Node[], context: Context): Node {
  const [args, regex] = operands("rlike", nodes, context);
  return scalar("rlike", BOOLEAN, args, (text: string, pattern: string) => text.search(regex(pattern)) >= 0);
}

function group(name: string, match: readonly (string | undefined)[], index: number): string {
  if (index < 0 || index >= match.length) throw invalidArgument(name, `the pattern has no group ${index}`);
  return match[index] ?? "";
}

function extract([value, pattern, index]: Node[], context: Context): Node {
  const name = "regexp_extract";
  const [args, regex] = operands(name, [value!, pattern!], context);
  args.push(coerce(name, index ?? constant(INT, 1), INT, context));
  return scalar(name, STRING, args, (text: string, source: string, at: number) => {
    const match = firstMatch(text, regex(source));
    return match ? group(name, match, at) : "";
  });
}

function extractAll([value, pattern, index]: Node[], context: Context): Node {
  const name = "regexp_extract_all";
  const [args, regex] = operands(name, [value!, pattern!], context);
  args.push(coerce(name, index ?? constant(INT, 1), INT, context));
  return onData(name, listOf(STRING), args, (text: string, source: string, at: number) =>
    matchesIn(text, regex(source)).map((match) => group(name, match, at)),
  );
}

function ofMatches(name: string, type: DataType, compute: (matches: readonly string[]) => Value | null): Definition {
  const bind = (nodes: Node[], context: Context): Node => {
    const [args, regex] = operands(name, nodes, context);
    return scalar(name, type, args, (text: string, pattern: string) => compute(text.match(regex(pattern)) ?? []));
  };
  return [2, 2, bind];
}

function replace(nodes: Node[], context: Context): Node {
  const name = "regexp_replace";
  const [args, regex] = operands(name, nodes, context);
  const fill = (template: string, match: RegExpExecArray): string =>
    template.replace(/\\(.)|\$(\d)(\d?)|[\\$]/gs, (_, escaped?: string, first?: string, second = "") => {
      if (escaped !== undefined) return escaped;
      if (first === undefined) throw invalidArgument(name, "a literal $ or \\ in the replacement needs a \\ before it");
      const both = Number(first + second);
      return both < match.length ? group(name, match, both) : group(name, match, Number(first)) + second;
    });
  return scalar(name, STRING, args, (text: string, pattern: string, template: string) => {
    let result = "";
    let done = 0;
    const isLiteral = !template.includes("$") && !template.includes("\\");
    for (const match of matchesIn(text, regex(pattern))) {
      result += text.slice(done, match.index) + (isLiteral ? template : fill(template, match));
      done = match.index + match[0].length;
    }
    return result + text.slice(done);
  });
}

export function splitText(text: string, regex: RegExp, limit: number, pieces: string[] = []): string[] {
  const most = limit > 0 ? pieces.length + limit - 1 : Infinity;
  let done = 0;
  for (const match of matchesIn(text, regex)) {
    if (pieces.length >= most) break;
    const isEmpty = match[0] === "";
    if (isEmpty && (match.index === 0 || (match.index === text.length && regex.source === "(?:)"))) continue;
    pieces.push(text.slice(done, match.index));
    done = match.index + match[0].length;
  }
  pieces.push(text.slice(done));
  return pieces;
}

function split([value, pattern, limit]: Node[], context: Context): Node {
  const [args, regex] = operands("split", [value!, pattern!], context);
  args.push(coerce("split", limit ?? constant(INT, -1), INT, context));
  const type = listOf(STRING);
  return strict("split", type, args, (columns, { length, live }: Rows): Column => {
    const [text, source, most] = columns.map(reader);
    const offsets = new Int32Array(length + 1);
    const pieces: string[] = [];
    for (let row = 0; row < length; row++) {
      if (isLive(live, row))
        splitText(text!(row) as string, regex(source!(row) as string), most!(row) as number, pieces);
      offsets[row + 1] = pieces.length;
    }
    const child = build(STRING, { length: pieces.length, live: null }, (at) => pieces[at]!);
    return { layout: "list", type, length, ...nulls(live, length), offsets, child };
  });
}

const RLIKE: Definition = [2, 2, rlike];

export const REGEX_FUNCTIONS: Definitions = {
  rlike: RLIKE,
  regexp: RLIKE,
  regexp_like: RLIKE,
  regexp_extract: [2, 3, extract],
  regexp_extract_all: [2, 3, extractAll],
  regexp_count: ofMatches("regexp_count", INT, (matches) => matches.length),
  regexp_substr: ofMatches("regexp_substr", STRING, ([first]) => first || null),
  regexp_replace: [3, 3, replace],
  split: [2, 3, split],
};

import { VarveError } from "@varve/base";
import { BytesBuilder, bytesColumn, type Column, fixedColumn } from "@varve/columnar";
import { coerce } from "../coerce.ts";
import {
  byValue,
  type ColumnFunction,
  type Context,
  constant,
  type Definition,
  type Definitions,
  type Node,
  runsAs,
  scalar,
  strict,
} from "../plan.ts";
import { INT, STRING } from "../sql-types.ts";
import { expand, int32sOf, isLive, plainBytes, type Rows, rowMask } from "../vectors.ts";
import { concatArrays } from "./arrays.ts";

// String functions that work on UTF-8 bytes, making no JavaScript string.

const LONGEST = 2 ** 31 - 1;

function textOrBytes(name: string, node: Node, context: Context): Node {
  return node.type.kind === "binary" ? node : coerce(name, node, STRING, context);
}

function countCharacters(data: Uint8Array, start: number, end: number): number {
  let count = 0;
  for (let at = start; at < end; at++) count += +((data[at]! & 0xc0) !== 0x80);
  return count;
}

function skipCharacters(data: Uint8Array, start: number, end: number, count: number): number {
  let at = start;
  for (let left = count; left > 0 && at < end; left--) {
    do at++;
    while (at < end && (data[at]! & 0xc0) === 0x80);
  }
  return at;
}

/** With no `perByte`, strings count characters. */
function lengthIn(name: string, perByte?: number): Definition {
  const kernel: ColumnFunction = ([column], { length, live }) => {
    const { data, offsets, type } = plainBytes(column!);
    const [mask, out, inCharacters] = [rowMask(column!), new Int32Array(length), !perByte && type.kind === "string"];
    for (let row = 0; row < length; row++) {
      const start = offsets[row & mask]!;
      const end = offsets[(row & mask) + 1]!;
      out[row] = inCharacters ? countCharacters(data, start, end) : (end - start) * (perByte ?? 1);
    }
    return fixedColumn(INT, out, live);
  };
  const traits = perByte === 8 ? {} : runsAs("length", { setting: perByte ?? 0 });
  return [1, 1, ([value], context) => strict(name, INT, [textOrBytes(name, value!, context)], kernel, traits)];
}

function substringKernel([column, from, count]: readonly Column[], { length, live }: Rows): Column {
  const { data, offsets, type } = plainBytes(column!);
  const [positions, counts, isText] = [int32sOf(from!), int32sOf(count!), type.kind === "string"];
  const [mask, fromMask, countMask] = [rowMask(column!), rowMask(from!), rowMask(count!)];
  const builder = new BytesBuilder(type, length);
  for (let row = 0; row < length; row++) {
    if (!isLive(live, row)) {
      builder.appendNull();
      continue;
    }
    const start = offsets[row & mask]!;
    const end = offsets[(row & mask) + 1]!;
    const position = positions[row & fromMask]!;
    const first =
      position < 0 ? (isText ? countCharacters(data, start, end) : end - start) + position : Math.max(position - 1, 0);
    const skipped = Math.max(first, 0);
    const taken = Math.max(first + counts[row & countMask]! - skipped, 0);
    const begin = isText ? skipCharacters(data, start, end, skipped) : Math.min(start + skipped, end);
    builder.append(data, begin, isText ? skipCharacters(data, begin, end, taken) : Math.min(begin + taken, end));
  }
  return builder.finish();
}

function substring([value, from, count]: Node[], context: Context): Node {
  const operand = textOrBytes("substring", value!, context);
  const range = [from!, count ?? constant(INT, LONGEST)].map((node) => coerce("substring", node, INT, context));
  return strict("substring", operand.type, [operand, ...range], substringKernel, runsAs("substring"));
}

function right([value, count]: Node[], context: Context): Node {
  const size = coerce("right", count!, INT, context);
  const from = scalar("right", INT, [size], (wanted: number) => (wanted > 0 ? -wanted : LONGEST));
  return substring([coerce("right", value!, STRING, context), from], context);
}

function concatKernel(columns: readonly Column[], { length, live }: Rows): Column {
  const parts = columns.map(plainBytes);
  const offsets = new Int32Array(length + 1);
  let total = 0;
  for (let row = 0; row < length; row++) {
    if (isLive(live, row)) {
      for (const part of parts) total += part.offsets[(row & rowMask(part)) + 1]! - part.offsets[row & rowMask(part)]!;
    }
    offsets[row + 1] = total;
  }
  if (total > LONGEST) throw new VarveError("COLUMN_TOO_LARGE", "concat makes more than 2 GiB. Use smaller batches.");
  const data = new Uint8Array(total);
  const next = offsets.slice();
  for (const part of parts) {
    const [source, starts, mask] = [part.data, part.offsets, rowMask(part)];
    for (let row = 0; row < length; row++) {
      if (!isLive(live, row)) continue;
      let to = next[row]!;
      for (let at = starts[row & mask]!, end = starts[(row & mask) + 1]!; at < end; at++) data[to++] = source[at]!;
      next[row] = to;
    }
  }
  return bytesColumn(parts[0]!.type, offsets, data, live);
}

function concat(nodes: Node[], context: Context): Node {
  if (nodes.length === 0) return constant(STRING, "");
  if (nodes.some(({ type }) => type.kind === "list")) return concatArrays(nodes, context);
  const isBinary = nodes.every(({ type }) => type.kind === "binary");
  const args = isBinary ? nodes : nodes.map((node) => coerce("concat", node, STRING, context));
  return strict("concat", args[0]!.type, args, concatKernel, runsAs("concat"));
}

/** The same text in the other case, if it is all ASCII. */
function changeAsciiCase(column: Column, isUpper: boolean, { length, live }: Rows): Column | undefined {
  const { data, offsets } = plainBytes(expand(column, length));
  const [start, first] = [offsets[0]!, isUpper ? 0x61 : 0x41];
  const out = new Uint8Array(offsets[length]! - start);
  let all = 0;
  for (let at = 0; at < out.length; at++) {
    const byte = data[start + at]!;
    all |= byte;
    out[at] = byte ^ (+((byte - first) >>> 0 < 26) << 5);
  }
  return all < 0x80
    ? bytesColumn(STRING, start === 0 ? offsets : offsets.map((offset) => offset - start), out, live)
    : undefined;
}

export function changeCase(name: "upper" | "lower", operand: Node): Node {
  const general = byValue(STRING, (text: string) => (name === "upper" ? text.toUpperCase() : text.toLowerCase()));
  const kernel: ColumnFunction = (args, rows) =>
    changeAsciiCase(args[0]!, name === "upper", rows) ?? general(args, rows);
  return strict(name, STRING, [operand], kernel, runsAs(name));
}

function inCase(name: "upper" | "lower"): Definition {
  return [1, 1, ([value], context) => changeCase(name, coerce(name, value!, STRING, context))];
}

export const STRING_BYTE_FUNCTIONS: Definitions = {
  upper: inCase("upper"),
  ucase: inCase("upper"),
  lower: inCase("lower"),
  lcase: inCase("lower"),
  length: lengthIn("length"),
  len: lengthIn("len"),
  char_length: lengthIn("char_length"),
  character_length: lengthIn("character_length"),
  octet_length: lengthIn("octet_length", 1),
  bit_length: lengthIn("bit_length", 8),
  substring: [2, 3, substring],
  substr: [2, 3, substring],
  left: [2, 2, ([value, count], context) => substring([value!, constant(INT, 1), count!], context)],
  right: [2, 2, right],
  concat: [0, Infinity, concat],
};

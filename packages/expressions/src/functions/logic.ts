import { type Bitmap, booleanColumn, type Column, newBitmap, notBits } from "@varve/columnar";
import { coerce } from "../coerce.ts";
import { type Context, constant, type Definitions, type Frame, fold, type Node, runsAs, strict } from "../plan.ts";
import { BOOLEAN } from "../sql-types.ts";
import { hasBits, validBits, valueBits } from "../vectors.ts";

/** A row reaches a term only while the terms before it leave the result open. */
function runJunction(terms: readonly Node[], isOr: boolean, frame: Frame, active: Bitmap | null): Column {
  const { length } = frame;
  const flip = isOr ? 0xff : 0;
  const size = (length + 7) >>> 3;
  const unknown = newBitmap(length);
  let open = active;
  for (const term of terms) {
    const column = term.run(frame, open);
    const values = valueBits(column, length);
    const valid = validBits(column, length);
    const stillOpen = newBitmap(length);
    for (let at = 0; at < size; at++) {
      const missing = valid ? ~valid[at]! : 0;
      unknown[at]! |= missing;
      stillOpen[at] = (open ? open[at]! : 0xff) & ((values[at]! ^ flip) | missing);
    }
    open = stillOpen;
    if (!hasBits(open, length)) break;
  }
  const validity = unknown.map((byte, at) => ~(byte & open![at]!));
  return booleanColumn(isOr ? notBits(open!, length) : open!, length, validity);
}

export function junction(name: "and" | "or", terms: readonly Node[], context: Context): Node {
  const args = terms.map((term) => coerce(name.toUpperCase(), term, BOOLEAN, context));
  if (args.length < 2) return args[0] ?? constant(BOOLEAN, name === "and");
  const run = (frame: Frame, active: Bitmap | null): Column => runJunction(args, name === "or", frame, active);
  return fold({ ...runsAs(name), name, type: BOOLEAN, args, lazy: true, run });
}

function not([operand]: Node[], context: Context): Node {
  return strict(
    "not",
    BOOLEAN,
    [coerce("NOT", operand!, BOOLEAN, context)],
    ([column], { length, live }) => booleanColumn(notBits(valueBits(column!, length), length), length, live),
    runsAs("not"),
  );
}

export const LOGIC_FUNCTIONS: Definitions = {
  and: [0, Infinity, (args, context) => junction("and", args, context)],
  or: [0, Infinity, (args, context) => junction("or", args, context)],
  not: [1, 1, not],
};

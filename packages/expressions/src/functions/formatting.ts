// Numbers and values as text for people, as Java formats them.
import { formatDecimal } from "@varve/columnar";
import { cast } from "../cast.ts";
import { coerce } from "../coerce.ts";
import { datumReader } from "../data.ts";
import { invalidArgument, mismatch, quoted, unsupported } from "../errors.ts";
import { type Context, type Definitions, eager, type Node, scalar } from "../plan.ts";
import { DOUBLE, INT, isFloating, isIntegral, isNumeric, STRING } from "../sql-types.ts";
import { build } from "../vectors.ts";
import { constantText } from "./define.ts";

const MOST_PLACES = 100;

function grouped(text: string): string {
  return text.replace(/^-?\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ","));
}

/** Rounds the digits that a number is printed with. */
function rounded(text: string, places: number, roundingMode: "halfEven" | "halfExpand"): string {
  if (places > MOST_PLACES) throw unsupported(`more than ${MOST_PLACES} places`);
  const [, sign, whole, fraction = "", exponent = "0"] = /^(-?)(\d+)\.?(\d*)(?:e([+-]?\d+))?$/i.exec(text)!;
  const shift = places - fraction.length + Number(exponent);
  const [digits, unit] = [BigInt(whole! + fraction), 10n ** BigInt(Math.abs(shift))];
  if (shift >= 0) return sign + formatDecimal(digits * unit, places);
  const [kept, twice] = [digits / unit, 2n * (digits % unit)];
  const isUp = twice > unit || (twice === unit && (roundingMode === "halfExpand" || kept % 2n === 1n));
  return sign + formatDecimal(kept + BigInt(isUp), places);
}

function formatNumber([given, places]: Node[], context: Context): Node {
  const name = "format_number";
  if (places!.type.kind === "string") throw unsupported("format_number with a pattern", "Give the number of places.");
  const value = isNumeric(given!.type) ? given! : coerce(name, given!, DOUBLE, context);
  const exact = cast(value, isFloating(value.type) ? DOUBLE : STRING, context);
  return scalar(
    name,
    STRING,
    [exact, coerce(name, places!, INT, context)],
    (number: number | string, count: number) => {
      if (count < 0) return null;
      if (typeof number === "string") return grouped(rounded(number, count, "halfEven"));
      if (!Number.isFinite(number)) return String(number).replace("Infinity", "\u221e");
      const shortest = Object.is(number, -0) ? "-0" : String(number);
      // Where the printed digits end on a half, the double's exact value decides.
      const isTie = Math.abs(number) < 1e21 && rounded(shortest, count + 1, "halfEven").endsWith("5");
      return grouped(rounded(isTie ? number.toFixed(MOST_PLACES) : shortest, count, "halfEven"));
    },
  );
}

const SPECIFIER = /%([-0,]*)(\d*)(?:\.(\d+))?(.?)/gs;

function formatString(name: string, [format, ...values]: Node[], context: Context): Node {
  const template = constantText(name, format!, context);
  const specifiers = [...(template ?? "").matchAll(SPECIFIER)].filter(([text]) => text !== "%%");
  const args = specifiers.map(([text, flags, width, places, letter], at) => {
    const isKnown = letter === "s" ? /^-?$/.test(flags!) && !places : letter === "f" || (letter === "d" && !places);
    if (!isKnown || (/[-0]/.test(flags!) && !width) || Number(width) > 1000)
      throw unsupported(`${quoted(text)} in ${name}`, "Use %s, %d or %f.");
    const value = values[at];
    if (value === undefined) throw invalidArgument(name, `${quoted(text)} has no value`);
    const { type } = value;
    const fits =
      letter === "d"
        ? isIntegral(type)
        : letter === "f"
          ? isFloating(type)
          : /^(string|boolean|int|float|decimal)/.test(type.kind);
    if (!fits && type.kind !== "null") throw mismatch(name, [value]);
    return cast(value, letter === "f" ? DOUBLE : STRING, context);
  });
  return eager(name, STRING, args, (columns, rows) => {
    const readers = columns.map(datumReader);
    return build(STRING, rows, (row) => {
      let at = 0;
      const fill = (text: string, flags: string, width: string, places: string | undefined): string => {
        if (text === "%%") return "%";
        const value = readers[at++]!(row);
        const isNumber = value !== null && (typeof value === "string" || Number.isFinite(value));
        let own = value === null ? "null".slice(0, Number(places ?? 4)) : String(value);
        if (typeof value === "number" && isNumber)
          own = rounded(Object.is(value, -0) ? "-0" : own, Number(places ?? 6), "halfExpand");
        if (flags.includes(",")) own = grouped(own);
        if (flags.includes("0") && isNumber)
          return own.replace(/\d.*/, (digits) => "0".repeat(Math.max(0, Number(width) - own.length)) + digits);
        return flags.includes("-") ? own.padEnd(Number(width)) : own.padStart(Number(width));
      };
      return template?.replace(SPECIFIER, fill) ?? null;
    });
  });
}

export const FORMATTING_FUNCTIONS: Definitions = {
  format_number: [2, 2, formatNumber],
  format_string: [1, Infinity, (nodes, context) => formatString("format_string", nodes, context)],
  printf: [1, Infinity, (nodes, context) => formatString("printf", nodes, context)],
};

import type { DuckDBType } from "@duckdb/node-api";
import type { Engine } from "../duckdb/engine.ts";
import { quoteName, quoteText } from "../text/duckdb-dialect.ts";

// DuckDB infers a type that holds a value roughly: a double for 12345678901234567.89, and a number for -007. Where that
// would lose a digit, the column gets a decimal or stays text, as in `varve write`.

interface Inquiry {
  readonly engine: Engine;
  readonly signal: AbortSignal | undefined;
}

type Columns = readonly (readonly [name: string, type: DuckDBType])[];

const MAX_PRECISION = 38;
const JSON_STRING = String.raw`"(?:[^"\\]|\\.)*"`;
/** Shorter numbers survive a double. */
const LONG_NUMBER = String.raw`-?\d[\d.]{15,}(?:[eE][+-]?\d+)?`;

const digitsOf = (text: string): string => `trim(regexp_replace(${text}, '[eE].*|\\D', '', 'g'), '0')`;

/** Whether a double fails to give back the digits of a number. With an exponent, they may be a double's, printed long. */
function losesDigits(text: string): string {
  const [digits, double] = [digitsOf(text), `TRY_CAST(${text} AS DOUBLE)`];
  const printed = digitsOf(`printf('%.' || least(length(${digits}) - 1, 40) || 'e', ${double})`);
  return `CASE WHEN length(${text}) < 16 AND NOT regexp_matches(${text}, '[eE]') THEN false
    WHEN ${text} IS NULL OR ${digits} = ${digitsOf(`${double}::VARCHAR`)} THEN false
    WHEN regexp_matches(${text}, '[eE]') AND ${digits} <> '' THEN ${digits} <> ${printed} ELSE true END`;
}

const isCode = (text: string): string => `regexp_matches(${text}, '^\\s*(-?0[\\dxXbB]|\\+\\d+\\s*$|\\d+E\\d+\\s*$)')`;
const passesMicros = (text: string): string => `regexp_matches(${text}, ':\\d\\d\\.\\d{6}0*[1-9]')`;

async function firstRow({ engine, signal }: Inquiry, sql: string): Promise<unknown[]> {
  return engine.run({ sql, signal }, async (result) => (await result.getRows())[0] ?? []);
}

function columnsOf({ engine, signal }: Inquiry, from: string): Promise<Columns> {
  return engine.run({ sql: `${from} LIMIT 0`, signal }, (result) =>
    result.columnNames().map((name, index) => [name, result.columnType(index)] as const),
  );
}

/** The type that holds each of the numbers, as text, that a query gives in its column `v`. */
async function exactType(inquiry: Inquiry, values: string): Promise<string> {
  const part = (pattern: string): string => `length(regexp_extract(v, '${pattern}', 1))`;
  const exponent = String.raw`coalesce(TRY_CAST(regexp_extract(v, '[eE]([+-]?\d+)', 1) AS DOUBLE), 0)`;
  const [whole, scale, allFinite] = await firstRow(
    inquiry,
    `SELECT max(${part("^\\D*?0*(\\d*)(?:[.eE\\s]|$)")} + ${exponent}), max(${part("\\.(\\d*)")} - ${exponent}),
      bool_and(regexp_matches(v, '\\d')) FROM (${values}) WHERE v IS NOT NULL`,
  );
  const [before, after] = [whole, scale].map((count) => Math.max(0, Number(count))) as [number, number];
  return allFinite && before + after <= MAX_PRECISION ? `DECIMAL(${MAX_PRECISION}, ${after})` : "VARCHAR";
}

const structText = (entries: readonly (readonly [string, string])[]): string =>
  `{${entries.map(([name, type]) => `${quoteText(name)}: ${quoteText(type)}`).join(", ")}}`;

/** `read` gives a FROM clause for the file, with more options. */
export async function exactCsvSql(inquiry: Inquiry, read: (...options: string[]) => string): Promise<string> {
  const checks = (await columnsOf(inquiry, read())).flatMap(([name, type]) => {
    const [text, kind] = [quoteName(name), String(type)];
    if (kind.startsWith("TIME")) return { name, isText: passesMicros(text), isInexact: "false" };
    if (kind === "DOUBLE") return { name, isText: isCode(text), isInexact: losesDigits(text) };
    const isText = `${isCode(text)} OR length(trim(${text}, ' -')) > ${MAX_PRECISION}`;
    return /INT$|BIGNUM/.test(kind) ? { name, isText, isInexact: "false" } : [];
  });
  if (checks.length === 0) return read();
  const asText = read(`types = ${structText(checks.map(({ name }) => [name, "VARCHAR"]))}`);
  const tests = checks.flatMap(({ isText, isInexact }) => [`bool_or(${isText})`, `bool_or(${isInexact})`]);
  const found = await firstRow(inquiry, `SELECT ${tests.join(", ")} ${asText}`);
  const types: [string, string][] = [];
  for (const [index, { name }] of checks.entries()) {
    if (found[index * 2]) types.push([name, "VARCHAR"]);
    else if (found[index * 2 + 1])
      types.push([name, await exactType(inquiry, `SELECT ${quoteName(name)} AS v ${asText}`)]);
  }
  return types.length > 0 ? read(`types = ${structText(types)}`) : read();
}

/** Gives the type of a double, from SQL for the list of its values in one row. */
type Retype = (values: string) => Promise<string>;

/** A type's name, with each double in it retyped. `values` is SQL for a list of values of the type. */
async function retyped(inquiry: Inquiry, type: DuckDBType, values: string, retype: Retype): Promise<string> {
  const { DuckDBTypeId: Id } = inquiry.engine.duckdb.api;
  const each = (sql: string): string => `list_transform(${values}, lambda x: ${sql})`;
  const inner = (child: DuckDBType, list: string): Promise<string> => retyped(inquiry, child, list, retype);
  if (type.typeId === Id.DOUBLE) return retype(values);
  if (type.typeId === Id.LIST) return `${await inner(type.valueType, `flatten(${values})`)}[]`;
  if (type.typeId === Id.MAP)
    return `MAP(VARCHAR, ${await inner(type.valueType, `flatten(${each("map_values(x)")})`)})`;
  if (type.typeId !== Id.STRUCT) return type.alias ?? String(type);
  const fields: string[] = [];
  for (const [index, name] of type.entryNames.entries())
    fields.push(`${quoteName(name)} ${await inner(type.entryTypes[index]!, each(`x.${quoteName(name)}`))}`);
  return `STRUCT(${fields.join(", ")})`;
}

/** DuckDB parses a JSON fraction as a double whatever its column's type, so long numbers are put in quotes in a copy. */
export async function exactJsonSql(inquiry: Inquiry, pattern: string, plain: string): Promise<string> {
  const records = `FROM read_json_objects(${pattern}, format = 'auto', hive_partitioning = false)`;
  const columns = await columnsOf(inquiry, plain);
  // Strings come first in the pattern, so that digits inside one are passed over.
  const tokens = quoteText(`(${JSON_STRING})|(${LONG_NUMBER})`);
  const isLong = (text: string): string => `regexp_matches(${text}, '\\d[\\d.]{15}')`;
  const isLongInteger = `TRY_CAST(v AS HUGEINT) BETWEEN -9223372036854775808 AND 18446744073709551615`;
  const mayRound = columns.some(([, type]) => String(type).includes("DOUBLE"));
  const [isAtRisk] = await firstRow(
    inquiry,
    `SELECT bool_or(${losesDigits("v")} AND (${mayRound} OR contains(v, '.') OR ${isLongInteger} IS NOT TRUE))
      FROM (SELECT unnest(regexp_extract_all(json, ${tokens}, 2)) AS v ${records} WHERE ${isLong("json")}) WHERE v <> ''`,
  );
  if (!isAtRisk) return plain;

  const copy = quoteText(await inquiry.engine.scratchFile(".json"));
  // The marks are control characters, which JSON text cannot hold.
  const marked = `regexp_replace(json, ${tokens}, '\\1' || chr(1) || '\\2' || chr(2), 'g')`;
  const quoted = `regexp_replace(replace(${marked}, chr(1) || chr(2), ''), '[\\x01\\x02]', '"', 'g')`;
  await firstRow(
    inquiry,
    `COPY (SELECT ${quoted} ${records}) TO ${copy} (FORMAT csv, HEADER false, QUOTE '', ESCAPE '')`,
  );
  const [isRecord] = await firstRow(inquiry, `SELECT bool_and(starts_with(json, '{')) ${records}`);
  const isWrapped =
    columns.length === 1 && columns[0]![0] === "json" && (!isRecord || /^MAP/.test(`${columns[0]![1]}`));
  const read = async (retype: Retype): Promise<string> => {
    const types: [string, string][] = [];
    for (const [name, type] of columns)
      types.push([name, await retyped(inquiry, type, `[${quoteName(name)}]`, retype)]);
    const options = `format = 'unstructured', records = ${!isWrapped}, hive_partitioning = false`;
    return `FROM read_json(${copy}, ${options}, columns = ${structText(types)})`;
  };
  const asText = await read(async () => "VARCHAR");
  return read(async (list) => {
    const values = `SELECT unnest(${list}) AS v ${asText}`;
    const [isInexact] = await firstRow(
      inquiry,
      `SELECT bool_or(${losesDigits("v")}) FROM (${values}) WHERE v IS NOT NULL`,
    );
    return isInexact ? exactType(inquiry, values) : "DOUBLE";
  });
}

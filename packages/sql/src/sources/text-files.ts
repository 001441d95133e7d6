import type { DuckDBType } from "@duckdb/node-api";
import {
  columnToValues,
  type DataType,
  field,
  formatType,
  NumberRange,
  numberType,
  readNonFinite,
  readNumber,
} from "@varve/columnar";
import type { Engine } from "../duckdb/engine.ts";
import { quoteName, quoteText } from "../text/duckdb-dialect.ts";

// DuckDB finds which columns hold numbers, but would give a double for 12345678901234567.89 and a number for -007. So
// the type of any column with such a value comes from `numberType`, as it does in `varve write`.

interface Inquiry {
  readonly engine: Engine;
  readonly signal: AbortSignal | undefined;
}

type Format = "csv" | "json";
type Columns = readonly (readonly [name: string, type: DuckDBType])[];

const JSON_STRING = String.raw`"(?:[^"\\]|\\.)*"`;
/** Shorter numbers survive a double. */
const LONG_NUMBER = String.raw`-?\d[\d.]{15,}(?:[eE][+-]?\d+)?`;

/** NULL in place of a number that any type DuckDB infers would keep. Most are, and so never have to leave DuckDB. */
function unlessPlain(text: string): string {
  return `CASE WHEN length(${text}) < 16 AND regexp_matches(${text}, '^-?(0|[1-9]\\d*)(\\.\\d+)?$') THEN NULL
    WHEN ${text} <> coalesce(TRY_CAST(${text} AS DOUBLE)::VARCHAR, '') THEN ${text} END`;
}

const passesMicros = (text: string): string => `regexp_matches(${text}, ':\\d\\d\\.\\d{6}0*[1-9]')`;

async function firstRow({ engine, signal }: Inquiry, sql: string): Promise<unknown[]> {
  return engine.run({ sql, signal }, async (result) => (await result.getRows())[0] ?? []);
}

function columnsOf({ engine, signal }: Inquiry, from: string): Promise<Columns> {
  return engine.run({ sql: `${from} LIMIT 0`, signal }, (result) =>
    result.columnNames().map((name, index) => [name, result.columnType(index)] as const),
  );
}

class Numbers {
  readonly range = new NumberRange();
  #hasNonFinite = false;
  readonly #format: Format;

  constructor(format: Format) {
    this.#format = format;
  }

  add(text: string): void {
    const number = readNumber(text, ".");
    if (number) this.range.add(this.#format === "csv" ? number : { ...number, isCodeLike: false });
    else if (readNonFinite(text) === undefined) this.range.hasCode = true;
    else this.#hasNonFinite = true;
  }

  get type(): DataType {
    return numberType([this.range], this.#hasNonFinite);
  }
}

/** Takes in the numbers, as text, that each of `values` gives in a FROM clause. */
async function survey(
  { engine, signal }: Inquiry,
  format: Format,
  values: readonly string[],
  from: string,
): Promise<Numbers[]> {
  const fields = values.map((_, index) => field(`v${index}`, { kind: "string" }));
  const sql = `FROM (SELECT ${values.map((value, index) => `${value} AS v${index}`).join(", ")} ${from})
    WHERE coalesce(${fields.map(({ name }) => name).join(", ")}) IS NOT NULL`;
  const found = values.map(() => new Numbers(format));
  for await (const { columns } of engine.stream({ sql, signal }, { fields })) {
    for (const [index, numbers] of found.entries()) {
      if (numbers.range.hasCode) continue;
      for (const text of columnToValues(columns[index]!)) if (typeof text === "string") numbers.add(text.trim());
    }
  }
  return found;
}

const structText = (entries: readonly (readonly [string, string])[]): string =>
  `{${entries.map(([name, type]) => `${quoteText(name)}: ${quoteText(type)}`).join(", ")}}`;

/** `read` gives a FROM clause for the file, with more options. */
export async function exactCsvSql(inquiry: Inquiry, read: (...options: string[]) => string): Promise<string> {
  const columns = (await columnsOf(inquiry, read())).map(([name, type]) => ({
    name,
    text: quoteName(name),
    kind: String(type),
  }));
  const times = columns.filter(({ kind }) => kind.startsWith("TIME"));
  const numbers = columns.filter(({ kind }) => /INT$|BIGNUM|DOUBLE/.test(kind));
  if (times.length + numbers.length === 0) return read();
  const asText = read(`types = ${structText([...times, ...numbers].map(({ name }) => [name, "VARCHAR"]))}`);
  // A time that is too fine is put among the numbers, where it counts as a code.
  const suspects = [
    ...numbers.map(({ text }) => unlessPlain(text)),
    ...times.map(({ text }) => `CASE WHEN ${passesMicros(text)} THEN ${text} END`),
  ];
  const odd = await survey(inquiry, "csv", suspects, asText);
  const types = [...numbers, ...times].flatMap(({ name }, index): [string, string][] =>
    odd[index]!.range.hasCode ? [[name, "VARCHAR"]] : [],
  );
  const inexact = numbers.filter(({ kind }, index) => {
    const { range, type } = odd[index]!;
    return !range.hasCode && range.count > 0 && (type.kind === "string" || (kind === "DOUBLE" && !range.fitsDouble));
  });
  const whole =
    inexact.length > 0
      ? await survey(
          inquiry,
          "csv",
          inexact.map(({ text }) => text),
          asText,
        )
      : [];
  for (const [index, { type }] of whole.entries()) types.push([inexact[index]!.name, formatType(type)]);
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
  const [long] = await survey(
    inquiry,
    "json",
    [unlessPlain("v")],
    `FROM (SELECT unnest(regexp_extract_all(json, ${tokens}, 2)) AS v ${records} WHERE ${isLong("json")})
      WHERE v <> '' AND (${mayRound} OR contains(v, '.') OR ${isLongInteger} IS NOT TRUE)`,
  );
  if (long!.range.fitsDouble && !long!.range.hasCode) return plain;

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
    const [numbers] = await survey(inquiry, "json", [`unnest(${list})`], asText);
    return numbers!.range.fitsDouble && !numbers!.range.hasCode ? "DOUBLE" : formatType(numbers!.type);
  });
}

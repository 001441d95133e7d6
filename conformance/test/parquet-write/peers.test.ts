import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { childFields, type Field, isNested } from "@varve/columnar";
import { type WriteParquetOptions, writeParquet } from "@varve/parquet";
import { afterAll, describe, expect, test } from "vitest";
import {
  ARROW_TYPES,
  COMMON_TYPES,
  type RandomFile,
  randomFile,
  seeds,
} from "../../../packages/parquet/test/write/random-files.ts";
import { python } from "../../src/python.ts";
import { backEnds } from "./back-ends.ts";

const directory = await mkdtemp(join(tmpdir(), "varve-parquet-"));
afterAll(() => rm(directory, { recursive: true }));
let saved = 0;

async function save(input: Iterable<object>, options: WriteParquetOptions): Promise<string> {
  const path = join(directory, `${saved++}.parquet`);
  await writeFile(path, await writeParquet(input, options));
  return path;
}

const IMPORTS = `
import duckdb, operator, polars as pl, pyarrow as pa, pyarrow.compute as pc, pyarrow.parquet as pq
from varve_peers.exact import exact_rows
db = duckdb.connect(config={"autoinstall_known_extensions": False, "threads": 1})
`;

const READERS = {
  pyarrow: "pq.read_table(path, page_checksum_verification=True)",
  DuckDB: `db.execute("SELECT * FROM read_parquet(?)", [path]).to_arrow_table()`,
  polars: "pl.read_parquet(path).to_arrow(compat_level=pl.CompatLevel.oldest())",
};

/** Each engine counts the matches in the file, where it may skip, and in its own copy of the rows, where it cannot. */
const FILTERS = `${IMPORTS}
OPERATORS = {"=": operator.eq, "<": operator.lt, ">": operator.gt, "<=": operator.le, ">=": operator.ge, "<>": operator.ne}
lost, checked = [], 0
def check(engine, path, name, test, skipping, plain):
    global checked
    checked += 1
    if skipping != plain:
        lost.append(f"{engine} {path} {name} {test}: {skipping} rows of {plain}")
for path in input:
    table, frame = pq.read_table(path), pl.read_parquet(path)
    db.execute("CREATE OR REPLACE TABLE copied AS SELECT * FROM read_parquet(?)", [path])
    for name in table.column_names:
        check("pyarrow", path, name, "null", pq.read_table(path, filters=pc.field(name).is_null()).num_rows, table[name].null_count)
        check("polars", path, name, "null", pl.scan_parquet(path).filter(pl.col(name).is_null()).collect().height, table[name].null_count)
        check("DuckDB", path, name, "null", db.execute(f"SELECT count(*) FROM read_parquet(?) WHERE {name} IS NULL", [path]).fetchone()[0], table[name].null_count)
        present = table[name].drop_null().combine_chunks().sort()
        for at in sorted({0, len(present) // 2, len(present) - 1}) if len(present) else []:
            scalar = present[at]
            literal = pl.lit(scalar.as_py(), dtype=frame[name].dtype) if str(scalar.type) != "timestamp[ns]" else pl.lit(scalar.value).cast(frame[name].dtype)
            text, kind = db.execute(f"SELECT {name}::VARCHAR, typeof({name}) FROM copied WHERE {name} IS NOT NULL ORDER BY {name} LIMIT 1 OFFSET {at}").fetchone()
            for sign, compare in OPERATORS.items():
                test = f"{sign} {text!r}"
                where = compare(pc.field(name), scalar)
                check("pyarrow", path, name, test, pq.read_table(path, columns=[name], filters=where).num_rows, table.filter(where).num_rows)
                where = compare(pl.col(name), literal)
                check("polars", path, name, test, pl.scan_parquet(path).filter(where).collect().height, frame.filter(where).height)
                skipping = db.execute(f"SELECT count(*) FROM read_parquet(?) WHERE {name} {sign} ?::{kind}", [path, text]).fetchone()[0]
                plain = db.execute(f"SELECT count(*) FILTER ({name} {sign} ?::{kind}) FROM copied", [text]).fetchone()[0]
                check("DuckDB", path, name, test, skipping, plain)
result = {"lost": lost, "checked": checked}
`;

function hasRequiredLeafInside({ type }: Field): boolean {
  return childFields(type).some((child) => (isNested(child.type) ? hasRequiredLeafInside(child) : !child.nullable));
}

/** polars has no maps, and panics on delta or split pages of a required nested integer, even from pyarrow. */
function fileForPolars(seed: number): RandomFile {
  const file = randomFile(seed, COMMON_TYPES, { maps: false });
  const panics =
    ["DELTA_BINARY_PACKED", "BYTE_STREAM_SPLIT"].includes(file.options.encoding) &&
    file.batches[0].schema.fields.some(hasRequiredLeafInside);
  return panics ? { ...file, options: { ...file.options, encoding: "PLAIN" } } : file;
}

describe.each(backEnds())("files from $name", ({ kernels }) => {
  const saveAll = (files: RandomFile[]) =>
    Promise.all(files.map((file) => save(file.batches, { ...file.options, kernels })));

  test.each(Object.entries(READERS))("%s reads random nested files", async (engine, read) => {
    const files = seeds(engine === "pyarrow" ? 100 : 50).map((seed) =>
      engine === "polars" ? fileForPolars(seed) : randomFile(seed, engine === "pyarrow" ? ARROW_TYPES : COMMON_TYPES),
    );
    const source = `${IMPORTS}
def attempt(path):
    try:
        return exact_rows(${read})
    except BaseException as error:
        return str(error)
result = [attempt(path) for path in input]`;
    const tables = await python<unknown[]>(source, await saveAll(files));
    for (const [seed, file] of files.entries()) expect.soft(tables[seed], `seed ${seed}`).toEqual(file.rows);
  });

  test("K7: the filters of pyarrow, DuckDB and polars lose no rows", async () => {
    const files = COMMON_TYPES.map((type, seed) => {
      const file = randomFile(seed, [type], { depth: 0 });
      return {
        ...file,
        options: { ...file.options, compression: "snappy", encoding: undefined, rowGroupRows: 40 } as const,
      };
    });
    const doubles = [1, Number.NaN, 1, 1, -0, -0, 0, 0, Number.NaN, Number.NaN, 200, null];
    const options = { kernels, rowGroupRows: 2, schema: "d double, f float" };
    const paths = [
      ...(await saveAll(files)),
      await save(
        doubles.map((d) => ({ d, f: d })),
        options,
      ),
    ];
    const { lost, checked } = await python<{ lost: string[]; checked: number }>(FILTERS, paths);
    expect(lost).toEqual([]);
    expect(checked).toBeGreaterThan(3000);
  });

  test("DuckDB's bloom probe finds every value and excludes absent ones", async () => {
    const rows = seeds(200).map((i) => ({ i: i * 2, l: BigInt(i) << 33n, d: i * 2 + 0.5, s: "é".repeat(i) }));
    const columns = ["i", "l", "d", "s"].map((column) => ({ column, bloomFilter: 0.001 }));
    const path = await save(rows, { kernels, columns, schema: "i int, l long, d double, s string" });
    const absent = seeds(200).map((i) => ({ i: i * 2 + 1, l: (BigInt(i) << 33n) + 1n, d: i * 2 + 1.5, s: `${i}` }));
    const source = `${IMPORTS}
def excluded(rows):
    probe = "SELECT bloom_filter_excludes FROM parquet_bloom_probe(?, ?, ?)"
    return [sum(db.execute(probe, [input["path"], name, row[name]]).fetchone()[0] for row in rows) for name in "ilds"]
result = [excluded(input["rows"]), excluded(input["absent"])]`;
    const [ofPresent, ofAbsent] = await python<number[][]>(source, { path, rows, absent });
    expect(ofPresent).toEqual([0, 0, 0, 0]);
    for (const count of ofAbsent) expect(count).toBeGreaterThan(195);
  });
});

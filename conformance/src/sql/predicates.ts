import { inspect, isDeepStrictEqual } from "node:util";
import { type Batch, field, fixedColumn, VarveError } from "@varve/columnar";
import { openSession, type Session } from "@varve/sql";
import { MemoryStore } from "@varve/storage";
import { createTable, type Table } from "@varve/table";
import { askSpark, askVarve, type Outcome, type Sample } from "../expressions/referee.ts";
import { agree, type Sweep } from "../expressions/sweep.ts";
import { fill, ROOT_FORMS, randomSample, ZONES } from "../expressions/terms.ts";
import { Random } from "../random.ts";
import { varveAnswer } from "./referee.ts";

const ROWS = 6;
const show = (value: unknown): string => inspect(value, { depth: 6, breakLength: Infinity, compact: true });

/** The ids of the rows that are picked, or that there is an error. */
type Picked = readonly unknown[] | "error" | "refused";

function withIds({ schema, rowCount, columns }: Batch): Batch {
  const ids = fixedColumn(
    { kind: "int32" },
    Int32Array.from({ length: rowCount }, (_, id) => id),
  );
  return { schema: { fields: [field("id", ids.type), ...schema.fields] }, rowCount, columns: [ids, ...columns] };
}

/** A condition around a form, which some rows are likely to meet and some not. */
function predicateOf(random: Random, form: string, sample: Sample, zone: string): [value: string, predicate: string] {
  const [value, other] = [fill(random, form, 2).text, fill(random, form, 1).text];
  const outcome = askVarve(() => value, sample, zone);
  if ("type" in outcome && outcome.type === "boolean") return [value, value];
  const compared = `(${value}) ${random.pick(["=", "<", ">=", "<>", "<=>"])} (${other})`;
  const choices = [compared, `length(CAST(${value} AS string)) % 2 = 0`, `(${value}) IS NULL`];
  return [value, choices.find((text) => "values" in askVarve(() => text, sample, zone)) ?? compared];
}

async function picked(ids: () => Promise<readonly { id: unknown }[]>): Promise<Picked> {
  try {
    return (await ids()).map(({ id }) => id).sort();
  } catch (error) {
    if (!(error instanceof VarveError) || error.code === "QUERY_FAILED") throw error;
    return error.code === "UNSUPPORTED_FEATURE" ? "refused" : "error";
  }
}

async function waysOf(predicate: string, session: Session, table: Table): Promise<Record<string, Picked>> {
  const query = (text: string) => async () => (await session.execute<{ id: number }>(text)).toArray();
  const deleted = async (): Promise<{ id: number }[]> => {
    await session.execute(`DELETE FROM t WHERE ${predicate}`);
    const left = new Set((await table.scan<{ id: number }>({ columns: ["id"] }).toArray()).map(({ id }) => id));
    await table.restore({ version: 0 });
    return Array.from({ length: ROWS }, (_, id) => ({ id })).filter(({ id }) => !left.has(id));
  };
  return {
    select: await picked(query(`SELECT id FROM t WHERE ${predicate}`)),
    // The condition of an outer query runs in DuckDB, and not in the scan.
    nested: await picked(query(`SELECT id FROM (SELECT * FROM t) WHERE ${predicate}`)),
    scan: await picked(() => table.scan<{ id: number }>({ where: predicate, columns: ["id"] }).toArray()),
    delete: await picked(deleted),
  };
}

/** A filter can spare a row the term that would fail on it, so where a value fails, the ways that answer need only agree. */
function pickAlike(ways: Record<string, Picked>, ours: Outcome): boolean {
  const all = Object.values(ways);
  if ("values" in ours)
    return all.every((ids) =>
      isDeepStrictEqual(
        ids,
        [...ours.values.keys()].filter((id) => ours.values[id] === true),
      ),
    );
  const answers = all.filter(Array.isArray);
  return answers.every((ids) => isDeepStrictEqual(ids, answers[0])) && isDeepStrictEqual(ways.select, ways.delete);
}

/** Puts random conditions to SELECT, `scan`, DELETE and Spark, and selects the value inside each. */
export async function sweepPredicates(seed: number, count: number): Promise<Sweep> {
  const random = new Random(seed);
  const timeZone = ZONES[seed % ZONES.length]!;
  const sample = await randomSample(random, ROWS);
  const forms = random.shuffled(ROOT_FORMS);
  const pairs = random.list(count, (index) => predicateOf(random, forms[index % forms.length]!, sample, timeZone));
  const ours = (text: string): Outcome => askVarve(() => text, sample, timeZone);
  const theirs = await askSpark(
    pairs.map(([, predicate]) => predicate).filter((text) => "values" in ours(text)),
    sample,
    timeZone,
    () => false,
  );
  const disagreements: Sweep["disagreements"][number][] = [];
  const note = (text: string, found: object): void =>
    void disagreements.push({ kind: "wrong", description: `${text}   (seed ${seed}, ${timeZone})\n  ${show(found)}` });
  const session = openSession({ timeZone });
  try {
    for (const [value, predicate] of pairs) {
      const table = await createTable("t", { storage: new MemoryStore(), data: withIds(sample.batch), timeZone });
      session.register("t", table);
      const [evaluated, bySpark] = [ours(predicate), theirs.get(predicate)];
      const ways = await waysOf(predicate, session, table);
      if (!pickAlike(ways, evaluated) || (bySpark && !agree(predicate, evaluated, bySpark)))
        note(predicate, { ...ways, evaluated, bySpark });
      const answer = await varveAnswer(session, `SELECT ${value} FROM t ORDER BY id`);
      const selected =
        "error" in answer ? answer : { type: answer.types[0], values: answer.rows.map(([cell]) => cell) };
      const expected = ours(value);
      const isAlike =
        "error" in selected
          ? "error" in expected && !selected.error.startsWith("QUERY_FAILED")
          : isDeepStrictEqual(selected, expected);
      if (!isAlike) note(value, { selected, expected });
    }
  } finally {
    await session.close();
  }
  return {
    compared: pairs.length,
    answered: [...theirs.values()].filter((outcome) => "values" in outcome).length,
    disagreements,
  };
}

import { existsSync, readFileSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { type Batch, fromArrow, type Row, type Schema } from "@varve/columnar";
import type { Asked, ReaderCase } from "../cases.ts";
import { exactRows, rowDifference, rowsIn, schemaDifference } from "../model/same-rows.ts";
import type { TableMaker } from "../model/table-maker.ts";
import { filterSql, holds, term } from "../model/values.ts";
import type { Adapter, Question, Reply, Verdict } from "../protocol.ts";

/** A question, and what is wrong with an answer to it, if anything. */
type Probe = readonly [Omit<Question, "table" | "output">, (batches: Batch[], reply: Reply) => string | undefined];

function changesProbe({ from, to, rows }: NonNullable<Asked["changes"]>, schema: Schema): Probe {
  const due = rows.map(([type, version, row]) => ({
    ...exactRows([row], schema)[0],
    _change_type: type,
    _commit_version: version,
  }));
  const plain = ({ _commit_timestamp, ...row }: Row): Row => ({ ...row, _commit_version: Number(row._commit_version) });
  return [{ ask: "changes", from, to }, (batches) => rowDifference(rowsIn(batches).map(plain), due)];
}

function probesOf(table: TableMaker, asked: Asked, can: ReadonlySet<string>): Probe[] {
  const { version, timestamp, filters, changes } = asked;
  const { schema, files, rows: modelled } = table.versions[version ?? -1] ?? table.latest;
  if (changes) return [changesProbe(changes, schema)];
  const rows = exactRows(asked.rows ?? modelled, schema);
  const when = timestamp ? { timestamp } : { version };
  const judge = (due: readonly Row[]) => (batches: Batch[]) =>
    schemaDifference(batches[0]!.schema, schema) ?? rowDifference(rowsIn(batches), due, rows);
  if (filters) {
    return filters.map((given) => {
      const filter = typeof given === "string" ? term(schema, given) : given((text) => term(schema, text));
      return [{ ask: "rows", where: filterSql(filter), filter }, judge(rows.filter((row) => holds(filter, row)))];
    });
  }
  const state = (batches: Batch[], reply: Reply): string | undefined => {
    const due = version ?? table.versions.length - 1;
    const listed = (paths: readonly string[]): string =>
      paths
        .map((path) => resolve(table.folder, path.replace(/^file:\/*/, "/")))
        .sort()
        .join("\n");
    const [found, expected] = [listed(reply.files ?? []), listed(files.map(({ at }) => at))];
    if (reply.version !== due)
      return `The reply to state must have the version ${due}, but has ${reply.version ?? "none"}.`;
    return found === expected
      ? schemaDifference(batches[0]!.schema, schema)
      : `The files should be\n${expected}\nbut are\n${found}`;
  };
  return [
    [{ ask: "rows", ...when }, judge(rows)],
    ...(asked.state && can.has("state") ? [[{ ask: "state", ...when }, state] as const] : []),
  ];
}

export async function askReader(
  adapter: Adapter,
  { make }: ReaderCase,
  table: TableMaker,
  can: ReadonlySet<string>,
): Promise<Verdict> {
  const asked = (await make(table)) ?? {};
  const output = join(table.folder, "..", "answer.arrow");
  for (const [question, judge] of probesOf(table, asked, can)) {
    rmSync(output, { force: true });
    const reply = await adapter.answer({ ...question, table: table.folder, output });
    if (asked.isRefused)
      return reply.refused === undefined
        ? { status: "wrong", detail: "It answered, but should have refused." }
        : { status: "passed" };
    const about = question.where ? `Where ${question.where}: ` : "";
    if (reply.refused !== undefined) return { status: "refused", detail: about + reply.refused };
    if (!existsSync(output))
      return { status: "wrong", detail: `Asked for ${question.ask}, it neither refused nor wrote to output.` };
    const fault = judge(fromArrow(readFileSync(output)), reply);
    if (fault !== undefined) return { status: "wrong", detail: about + fault };
  }
  return { status: "passed" };
}

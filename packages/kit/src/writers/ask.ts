import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { batchFromRows, parseSchema, type Row, type Schema, toArrowBytes } from "@varve/columnar";
import type { Step, WriterCase } from "../cases.ts";
import { exactRows, rowDifference, schemaDifference } from "../model/same-rows.ts";
import { mapFields } from "../model/schemas.ts";
import type { TableMaker } from "../model/table-maker.ts";
import { filterSql, holds, term } from "../model/values.ts";
import type { Adapter, Question, Verdict } from "../protocol.ts";
import { checkCheckpoint } from "./checkpoint-rules.ts";
import { changesOf, checkCommit } from "./commit-rules.ts";
import { demand, Fault } from "./fault.ts";
import { commitsOf, contentOf, type WrittenCommit } from "./written-table.ts";

interface Effect {
  readonly gone: readonly Row[];
  readonly come: readonly Row[];
}

function effectOf(step: Step, rows: readonly Row[], schema: Schema): Effect {
  if (step.isRefused) return { gone: [], come: [] };
  if ("where" in step) {
    const gone = rows.filter((row) => holds(term(schema, step.where), row));
    return {
      gone,
      come:
        step.ask === "update"
          ? exactRows(
              gone.map((row) => ({ ...row, ...step.change(row) })),
              schema,
            )
          : [],
    };
  }
  const come = "rows" in step ? exactRows(step.rows, schema) : [];
  return {
    gone: step.ask === "merge" ? rows.filter(({ id }) => id !== null && come.some((row) => row.id === id)) : [],
    come,
  };
}

async function questionOf(step: Step, folder: string, schema: Schema): Promise<Question> {
  const [input, output] = [join(folder, "..", "input.arrow"), join(folder, "..", "answer.arrow")];
  const question = { ask: step.ask, table: folder, output };
  if ("where" in step) {
    const filter = term(schema, step.where);
    return { ...question, where: filterSql(filter), filter, set: step.ask === "update" ? step.set : undefined };
  }
  if (!("rows" in step)) return question;
  writeFileSync(
    input,
    await toArrowBytes(
      batchFromRows(
        step.rows,
        mapFields(schema, ({ name, type }) => ({ name, type, nullable: true })),
      ),
    ),
  );
  if (step.ask === "create")
    return { ...question, input, partitionBy: step.partitionBy ?? [], properties: step.properties ?? {} };
  return { ...question, input, key: step.ask === "merge" ? "id" : undefined };
}

const createdIds = new Set<string>();

function checkCreated(step: Step & { readonly ask: "create" }, { config }: WrittenCommit, schema: Schema): void {
  demand(!createdIds.has(config.metaData.id), "Each table must have an id of its own.");
  createdIds.add(config.metaData.id);
  const difference = schemaDifference(config.schema, schema);
  demand(difference === undefined, difference ?? "");
  demand(
    config.metaData.partitionColumns.join() === (step.partitionBy ?? []).join(),
    `The table must be partitioned by [${step.partitionBy}].`,
  );
  for (const [key, value] of Object.entries(step.properties ?? {}))
    demand(config.metaData.configuration.get(key) === value, `The property ${key} must be ${value}.`);
}

async function checkStep(
  step: Step,
  folder: string,
  before: readonly WrittenCommit[],
  effect: Effect,
  due: readonly Row[],
  schema: Schema,
): Promise<void> {
  const commits = commitsOf(folder);
  demand(
    commits.length > 0 && before.every(({ text }, version) => commits[version]?.text === text),
    "A commit is missing, or has been overwritten.",
  );
  for (let count = before.length + 1; count <= commits.length; count++)
    await checkCommit(folder, commits.slice(0, count));
  const latest = commits.at(-1)!;
  if (step.ask === "create" && !step.isRefused) checkCreated(step, latest, schema);
  const contents = await Promise.all([...latest.files.values()].map((add) => contentOf(folder, latest.config, add)));
  const difference = rowDifference(
    contents.flatMap(({ liveRows }) => liveRows),
    due,
  );
  demand(difference === undefined, difference ?? "");
  const changing = commits
    .slice(before.length)
    .filter(({ actions }) => actions.some(({ add, remove }) => add ?? remove));
  demand(changing.length < 2, "One write must be one commit.");
  if (changing[0] && latest.config.isEnabled("changeDataFeed")) {
    const { gone, come } = await changesOf(folder, changing[0], before.at(-1));
    const wrong = rowDifference(gone, effect.gone) ?? rowDifference(come, effect.come);
    demand(wrong === undefined, `The change feed is wrong. ${wrong}`);
  }
  if (step.ask === "checkpoint" && !step.isRefused) await checkCheckpoint(folder, commits);
  if (step.ask !== "vacuum") return;
  for (const path of step.stay) demand(existsSync(join(folder, path)), `VACUUM has deleted ${path}.`);
  for (const path of step.go) demand(!existsSync(join(folder, path)), `VACUUM has left ${path}.`);
}

export async function askWriter(
  adapter: Adapter,
  { make }: WriterCase,
  table: TableMaker,
  can: ReadonlySet<string>,
): Promise<Verdict> {
  const [steps, { folder }] = [await make(table), table];
  if (!steps.every(({ ask }) => can.has(ask))) return { status: "skipped" };
  const schema =
    steps[0]!.ask === "create" && table.versions.length === 0 ? parseSchema(steps[0]!.schema) : table.latest.schema;
  let rows = exactRows(table.versions.at(-1)?.rows ?? [], schema);
  for (const [at, step] of steps.entries()) {
    const about = `Step ${at + 1}, ${step.ask}: `;
    const [before, effect] = [commitsOf(folder), effectOf(step, rows, schema)];
    const { refused } = await adapter.answer(await questionOf(step, folder, schema));
    if (refused !== undefined && !step.isRefused) return { status: "refused", detail: about + refused };
    if (refused === undefined && step.isRefused)
      return { status: "wrong", detail: `${about}It wrote, but should have refused.` };
    rows = [...rows.filter((row) => !effect.gone.includes(row)), ...effect.come];
    try {
      await checkStep(step, folder, before, effect, rows, schema);
    } catch (error) {
      return {
        status: "wrong",
        detail: about + (error instanceof Fault ? error.message : `The table cannot be read. ${error}`),
      };
    }
  }
  return { status: "passed" };
}

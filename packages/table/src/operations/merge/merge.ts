import { checkOptions } from "@varve/base";
import { findField, parseSchema, type Schema } from "@varve/columnar";
import { bindPredicate, sql } from "@varve/expressions";
import type { Draft } from "../../commit/draft.ts";
import type { Handle } from "../../commit/handle.ts";
import { RETRY_OPTIONS, transactAndRetry } from "../../commit/rerun.ts";
import { type CommitResult, describePredicate, type Outcome } from "../../commit/transact.ts";
import { joinVectors } from "../../edit/join-vectors.ts";
import { type EditMetrics, RowEditor } from "../../edit/row-editor.ts";
import { editFiles } from "../../edit/touched-files.ts";
import { withSpill } from "../../scratch/spill.ts";
import { flag, invalidOption } from "../../support/options.ts";
import { pacer } from "../../support/streams.ts";
import type { WriteInput } from "../../write/input.ts";
import { typeHintsOf } from "../../write/options.ts";
import { RowRules } from "../../write/rules.ts";
import { bindClauses, evolveSchema, valuesOf } from "./clauses.ts";
import { JoinCondition } from "./condition.ts";
import { insertUnmatched } from "./insert.ts";
import { type Join, joinInMemory } from "./join.ts";
import { KeptSource } from "./kept-source.ts";
import {
  checkStatement,
  describeClauses,
  type MergeMetrics,
  type MergeOptions,
  mergeMetrics,
  type Statement,
} from "./options.ts";
import { Scopes } from "./scopes.ts";
import type { Source } from "./source.ts";
import { SpilledJoin } from "./spilled-join.ts";
import { type MergeRun, TargetEditor } from "./target-editor.ts";

const OPTIONS = [
  "on",
  "whenMatched",
  "whenNotMatched",
  "whenNotMatchedBySource",
  "targetAlias",
  "sourceAlias",
  "sourceSchema",
  "mergeSchema",
  "recordAs",
  "dryRun",
  "typeHints",
  ...RETRY_OPTIONS,
];

/** The part of the memory budget that the source may fill before it goes to disk. Joining its batches doubles it. */
function sourceBytes(memoryBudget: number): number {
  return Math.min(Math.max(memoryBudget / 4, 16 << 10), 1 << 30);
}

function declaredSchema(given: MergeOptions["sourceSchema"]): Schema | undefined {
  if (typeof given === "string") return parseSchema(given);
  if (given === undefined || Array.isArray(given?.fields)) return given;
  throw invalidOption("sourceSchema", 'a schema, or text such as "id long, name string"');
}

function prepare(
  draft: Draft,
  given: Statement,
  source: Source,
  evolves: boolean,
): MergeRun & { condition: JoinCondition } {
  // An empty list has no columns to bind to, and no row that could match or be inserted.
  const statement = source.schema ? given : { ...given, on: sql`FALSE`, matched: [], notMatched: [] };
  const sourceSchema = source.schema ?? { fields: [] };
  const original = draft.config.schema.fields;
  if (evolves) evolveSchema(draft, statement, source.schemaToAdd ?? sourceSchema);
  // As in Spark, a name that the target gains by this merge still means the source's column.
  const target = { fields: draft.config.schema.fields.filter(({ name }) => findField(original, name) >= 0) };
  const scopes = new Scopes(statement.aliases, { target, source: sourceSchema }, draft.bindOptions);
  const rules = new RowRules(draft);
  const clauses = bindClauses(draft, statement, scopes, rules, evolves);
  const both = scopes.seeing("target", "source");
  const sourceClauses = [...clauses.matched, ...clauses.notMatched];
  for (const condition of [bindPredicate(statement.on, ...both), ...sourceClauses.flatMap(({ where }) => where ?? [])])
    source.numbers.checkCondition(condition, both[0], scopes.aliases.source);
  for (const value of sourceClauses.flatMap(valuesOf)) source.numbers.checkValue(value, scopes.aliases.source);
  return {
    draft,
    scopes,
    rules,
    condition: new JoinCondition(statement.on, scopes),
    clauses,
    editor: new RowEditor(draft),
    sourceHasOmissions: source.blockSchema.fields.length > sourceSchema.fields.length,
    counts: {
      numTargetRowsInserted: 0,
      numTargetRowsMatchedUpdated: 0,
      numTargetRowsMatchedDeleted: 0,
      numTargetRowsNotMatchedBySourceUpdated: 0,
      numTargetRowsNotMatchedBySourceDeleted: 0,
    },
  };
}

async function applyJoin(run: MergeRun, join: Join): Promise<void> {
  const { draft, clauses } = run;
  const target = new TargetEditor(run, join);
  await editFiles(draft, join.files, join.filter, (file, candidates) => target.edit(file, candidates));
  if (clauses.notMatched.length === 0) return;
  const pace = pacer(draft.signal);
  for await (const unmatched of join.unmatched()) {
    await insertUnmatched(run, unmatched);
    await pace();
  }
}

function recordedAs(
  { operation, predicate }: NonNullable<MergeOptions["recordAs"]>,
  { numTargetRowsDeleted, numTargetRowsUpdated }: MergeMetrics,
  edits: EditMetrics,
): Outcome<Partial<MergeMetrics> & EditMetrics> {
  const rows =
    operation === "DELETE" ? { numDeletedRows: numTargetRowsDeleted } : { numUpdatedRows: numTargetRowsUpdated };
  return { operation, parameters: { predicate: JSON.stringify([predicate]) }, metrics: { ...rows, ...edits } };
}

export async function merge(
  handle: Handle,
  data: WriteInput,
  options: MergeOptions,
): Promise<CommitResult<MergeMetrics>> {
  checkOptions("merge", options, OPTIONS);
  const statement = checkStatement(options);
  const declared = declaredSchema(options.sourceSchema);
  const evolves = flag("mergeSchema", options.mergeSchema);
  const { recordAs } = options;
  if (recordAs && !(/^(DELETE|UPDATE)$/.test(recordAs.operation) && typeof recordAs.predicate === "string"))
    throw invalidOption("recordAs", 'an operation, "DELETE" or "UPDATE", and its predicate');
  const parameters = {
    predicate: describePredicate(statement.on),
    matchedPredicates: describeClauses(statement.matched),
    notMatchedPredicates: describeClauses(statement.notMatched),
    notMatchedBySourcePredicates: describeClauses(statement.notMatchedBySource),
  };
  const { context } = handle.log;
  const spilling = { holdBytes: sourceBytes(context.memoryBudget), signal: options.signal };
  return withSpill(context, spilling, (spill) => {
    const kept = new KeptSource(spill, data, { declared, hints: typeHintsOf(options) });
    return transactAndRetry<Partial<MergeMetrics>>(handle, options, async (draft, conflict) => {
      const source = await kept.for(draft, conflict);
      const run = prepare(draft, statement, source, evolves);
      const { condition, clauses } = run;
      if (source.bytes <= spilling.holdBytes) {
        await applyJoin(run, await joinInMemory(draft, source, condition, clauses));
      } else {
        await withSpill(context, spilling, async (pairs) =>
          applyJoin(run, await SpilledJoin.run(draft, source, condition, clauses, pairs, spilling.holdBytes / 2)),
        );
      }
      const edits = await run.editor.finish();
      const metrics = mergeMetrics(source.rowCount, run.counts, edits);
      return {
        ...(recordAs ? recordedAs(recordAs, metrics, edits) : { operation: "MERGE", parameters, metrics }),
        reconcile: (base, latest) => joinVectors(draft, base, latest),
      };
    });
  });
}

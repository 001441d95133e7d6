import { VarveError } from "@varve/base";
import {
  type Batch,
  type Column,
  columnFromValues,
  copyBits,
  countBits,
  type Field,
  field,
  findField,
  fixedColumn,
  newBitmap,
  repeatValue,
  type Schema,
} from "@varve/columnar";
import { allOf, type BoundExpression, bindPredicate, conjuncts, type Expression, matchRows } from "@varve/expressions";
import type { ReadScope } from "../../context.ts";
import { CHANGE_TYPE } from "../../edit/change-recorder.ts";
import type { TimedCommit } from "../../log/commit-times.ts";
import { type ChangeCandidate, changeCandidates } from "../../scan/change-rows.ts";
import type { ChangeSource } from "../../scan/change-sources.ts";
import { findMatches, readMatches, spreadBits } from "../../scan/matching-rows.ts";
import { type ColumnName, project, resolveColumns } from "../../scan/projection.ts";
import { mapCandidates } from "../../scan/read-files.ts";
import { bindFilter, type Candidate, type Filter } from "../../scan/skipping.ts";
import { pacer } from "../../support/streams.ts";

const COMMIT_VERSION: Field = field("_commit_version", { kind: "int64" });
const COMMIT_TIMESTAMP: Field = field("_commit_timestamp", { kind: "timestamp", unit: "micro", utc: true });
const FEED_FIELDS = [CHANGE_TYPE, COMMIT_VERSION, COMMIT_TIMESTAMP];

/** One value for each of the feed's columns that a file does not store. */
type Labels = ReadonlyMap<Field, Column>;

function labelsOf({ version, time }: TimedCommit, type: ChangeSource["type"]): Labels {
  const labels = new Map<Field, Column>([
    [COMMIT_VERSION, fixedColumn(COMMIT_VERSION.type, BigInt64Array.of(BigInt(version)))],
    [COMMIT_TIMESTAMP, fixedColumn(COMMIT_TIMESTAMP.type, BigInt64Array.of(BigInt(time) * 1000n))],
  ]);
  return type ? labels.set(CHANGE_TYPE, columnFromValues(CHANGE_TYPE.type, [type])) : labels;
}

async function readLabelled(
  candidate: Candidate,
  filter: Filter | undefined,
  schema: Schema,
  labels: Labels,
  signal: AbortSignal,
): Promise<Batch[]> {
  const stored = { fields: schema.fields.filter((wanted) => !labels.has(wanted)) };
  return (await readMatches(candidate, filter, stored, signal)).map(({ rowCount, columns: read }) => {
    const columns = schema.fields.map((wanted) => {
      const label = labels.get(wanted);
      const column = label ? repeatValue(label, 0, rowCount) : read[stored.fields.indexOf(wanted)]!;
      if (wanted !== CHANGE_TYPE || column.nullCount === 0) return column;
      const { path } = candidate.file.add;
      throw new VarveError("CORRUPT_DATA", `The change file ${path} has rows without a _change_type.`, { path });
    });
    return { schema, rowCount, columns };
  });
}

/** Reads changed rows under one version's schema, with a projection and a filter. */
export class ChangeReader {
  readonly scope: ReadScope;
  readonly schema: Schema;
  /** The table's columns that it reads; undefined for all, those added later too. */
  readonly columnNames: readonly string[] | undefined;
  readonly #whole: Schema;
  /** The terms on the table's own columns, which can skip files and pages. */
  readonly #filter: Filter | undefined;
  readonly #onFeed: BoundExpression | undefined;

  constructor(scope: ReadScope, columns: readonly ColumnName[] | undefined, where: Expression | undefined) {
    const { fields } = scope.config.schema;
    const taken = FEED_FIELDS.find(({ name }) => findField(fields, name) >= 0)?.name;
    if (taken) {
      throw new VarveError(
        "INVALID_SCHEMA",
        `The table has a column named ${taken}, which the change feed needs. Rename it.`,
        { column: taken },
      );
    }
    const whole = { fields: [...fields, ...FEED_FIELDS] };
    const paths = columns && resolveColumns("columns", whole, columns);
    const options = { timeZone: scope.context.timeZone, now: scope.context.environment.now() };
    const bind = (term: Expression): BoundExpression => bindPredicate(term, whole, options);
    const terms = where ? conjuncts(bind(where).expression).map(bind) : [];
    const joined = (onFeed: boolean): Expression | undefined => {
      const chosen = terms.filter(
        (term) => term.columns.some(([name]) => findField(FEED_FIELDS, name!) >= 0) === onFeed,
      );
      return chosen.length > 0 ? allOf(chosen.map((term) => term.expression)) : undefined;
    };
    const [onTable, onFeed] = [joined(false), joined(true)];
    this.scope = scope;
    this.schema = paths ? project(whole, [...paths, ...FEED_FIELDS.map(({ name }) => [name])]) : whole;
    this.columnNames = paths && [...paths, ...terms.flatMap((term) => term.columns)].map(([name]) => name!);
    this.#whole = whole;
    this.#filter = onTable && bindFilter(scope, onTable);
    this.#onFeed = onFeed && bind(onFeed);
  }

  /** No batch is empty. */
  async *read(
    commit: TimedCommit,
    sources: readonly ChangeSource[],
    signal: AbortSignal | undefined,
  ): AsyncGenerator<Batch> {
    const pace = pacer(signal);
    const candidates = changeCandidates(this.scope, sources, this.#filter, signal);
    const read = (candidate: Candidate, signal: AbortSignal): Promise<Batch[]> =>
      this.#readCandidate(candidate, labelsOf(commit, (candidate as ChangeCandidate).type), signal);
    for await (const batches of mapCandidates(this.scope, candidates, this.schema, { signal }, read)) {
      yield* batches.filter((batch) => batch.rowCount > 0);
      await pace();
    }
  }

  async #readCandidate(candidate: Candidate, labels: Labels, signal: AbortSignal): Promise<Batch[]> {
    const predicate = this.#onFeed;
    if (predicate === undefined) return readLabelled(candidate, this.#filter, this.schema, labels, signal);
    const matches = await findMatches(candidate, this.#filter, signal);
    if (matches.selectedRows === 0) return [];
    const bits = newBitmap(matches.selectedRows);
    let at = 0;
    for (const batch of await readLabelled(
      matches,
      undefined,
      project(this.#whole, predicate.columns),
      labels,
      signal,
    )) {
      copyBits(matchRows(predicate, batch), 0, bits, at, batch.rowCount);
      at += batch.rowCount;
    }
    const selectedRows = countBits(bits, at);
    if (selectedRows === 0) return [];
    const selection = spreadBits(
      bits,
      matches.selection,
      candidate.file.parquet.rowGroups[candidate.rowGroup]!.rowCount,
    );
    return readLabelled({ ...matches, selection, selectedRows }, undefined, this.schema, labels, signal);
  }
}

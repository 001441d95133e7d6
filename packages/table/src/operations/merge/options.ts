import { checkOptions } from "@varve/base";
import { isRecord, type Schema } from "@varve/columnar";
import { type Expression, type ExpressionInput, formatExpression } from "@varve/expressions";
import type { DryRun } from "../../commit/draft.ts";
import type { RetryOptions } from "../../commit/rerun.ts";
import type { SetClause } from "../../edit/assignments.ts";
import type { EditMetrics } from "../../edit/row-editor.ts";
import { invalidOption, optionalWhere } from "../../support/options.ts";

export interface UpdateClause<Values = "*" | SetClause> {
  readonly where?: ExpressionInput;
  /** `"*"` gives each column the source's column of that name. */
  readonly update: Values;
}

export interface DeleteClause {
  readonly where?: ExpressionInput;
  readonly delete: true;
}

export interface InsertClause {
  readonly where?: ExpressionInput;
  /** Columns that are left out get their default, their generated value or NULL. */
  readonly insert: "*" | SetClause;
}

/** In each list of clauses the first whose `where` is TRUE wins, and only the last may have none. */
export interface MergeOptions extends RetryOptions, DryRun {
  /** When a target row and a source row match. */
  readonly on: ExpressionInput;
  readonly whenMatched?: readonly (UpdateClause | DeleteClause)[] | undefined;
  /** For source rows that match no target row. These see only the source's columns. */
  readonly whenNotMatched?: readonly InsertClause[] | undefined;
  /** For target rows that match no source row. These see only the target's columns. */
  readonly whenNotMatchedBySource?: readonly (UpdateClause<SetClause> | DeleteClause)[] | undefined;
  /** "target" by default. */
  readonly targetAlias?: string | undefined;
  /** "source" by default. */
  readonly sourceAlias?: string | undefined;
  /** By default that of the batches; for rows, the target's types where it has the name, and inferred ones elsewhere. */
  readonly sourceSchema?: string | Schema | undefined;
  /** Adds the source's columns that a clause writes and the table lacks. */
  readonly mergeSchema?: boolean | undefined;
  /** Types for the columns that the table lacks, in place of those that the rows' values suggest. */
  readonly typeHints?: string | Schema | undefined;
  /** For a merge that carries out a DELETE or an UPDATE: the history and the metrics are then that statement's. */
  readonly recordAs?: { readonly operation: "DELETE" | "UPDATE"; readonly predicate: string } | undefined;
}

export interface RowCounts {
  numTargetRowsInserted: number;
  numTargetRowsMatchedUpdated: number;
  numTargetRowsMatchedDeleted: number;
  numTargetRowsNotMatchedBySourceUpdated: number;
  numTargetRowsNotMatchedBySourceDeleted: number;
}

export interface MergeMetrics extends RowCounts {
  numSourceRows: number;
  numTargetRowsUpdated: number;
  numTargetRowsDeleted: number;
  /** Unchanged rows that were written again. */
  numTargetRowsCopied: number;
  numOutputRows: number;
  numTargetFilesAdded: number;
  numTargetFilesRemoved: number;
  numTargetBytesAdded: number;
  numTargetBytesRemoved: number;
  numTargetChangeFilesAdded: number;
  numTargetDeletionVectorsAdded: number;
  numTargetDeletionVectorsRemoved: number;
  numTargetDeletionVectorsUpdated: number;
}

export function mergeMetrics(numSourceRows: number, rows: RowCounts, edits: EditMetrics): MergeMetrics {
  const numTargetRowsUpdated = rows.numTargetRowsMatchedUpdated + rows.numTargetRowsNotMatchedBySourceUpdated;
  return {
    numSourceRows,
    ...rows,
    numTargetRowsUpdated,
    numTargetRowsDeleted: rows.numTargetRowsMatchedDeleted + rows.numTargetRowsNotMatchedBySourceDeleted,
    numTargetRowsCopied: edits.numCopiedRows,
    numOutputRows: rows.numTargetRowsInserted + numTargetRowsUpdated + edits.numCopiedRows,
    numTargetFilesAdded: edits.numAddedFiles,
    numTargetFilesRemoved: edits.numRemovedFiles,
    numTargetBytesAdded: edits.numAddedBytes,
    numTargetBytesRemoved: edits.numRemovedBytes,
    numTargetChangeFilesAdded: edits.numAddedChangeFiles,
    numTargetDeletionVectorsAdded: edits.numDeletionVectorsAdded,
    numTargetDeletionVectorsRemoved: edits.numDeletionVectorsRemoved,
    numTargetDeletionVectorsUpdated: edits.numDeletionVectorsUpdated,
  };
}

type Action = "update" | "delete" | "insert";

/** A clause whose shape has been checked. */
export interface Clause {
  /** What errors call it. */
  readonly label: string;
  readonly where: Expression | undefined;
  readonly action: Action;
  /** Undefined for a delete. */
  readonly values: "*" | SetClause | undefined;
}

export interface Aliases {
  readonly target: string;
  readonly source: string;
}

export interface Statement {
  readonly on: Expression;
  readonly aliases: Aliases;
  readonly matched: readonly Clause[];
  readonly notMatched: readonly Clause[];
  readonly notMatchedBySource: readonly Clause[];
}

function checkClauses(option: string, given: unknown, actions: readonly Action[], allowsStar: boolean): Clause[] {
  if (given === undefined) return [];
  if (!Array.isArray(given)) throw invalidOption(option, "a list of clauses");
  return Array.from(given, (clause: unknown, index): Clause => {
    const label = `${option}[${index}]`;
    if (!isRecord(clause)) throw invalidOption(label, `an object with ${actions.join(" or ")}`);
    checkOptions(label, clause, ["where", ...actions]);
    const [action, second] = actions.filter((name) => name in clause);
    if (action === undefined || second !== undefined)
      throw invalidOption(label, `an object with one action: ${actions.join(" or ")}`);
    const where = optionalWhere(clause);
    if (where === undefined && index < given.length - 1)
      throw invalidOption(label, "given a where, or else come last, since no row would reach the clauses after it");
    const values = clause[action];
    const isValid =
      action === "delete"
        ? values === true
        : (allowsStar && values === "*") || values instanceof Map || isRecord(values);
    if (!isValid)
      throw invalidOption(
        `${label}.${action}`,
        action === "delete" ? "true" : `${allowsStar ? '"*" or ' : ""}an object of values by column`,
      );
    return {
      label: `${label}.${action}`,
      where,
      action,
      values: action === "delete" ? undefined : (values as "*" | SetClause),
    };
  });
}

export function checkStatement(options: MergeOptions): Statement {
  const { on, targetAlias = "target", sourceAlias = "source" } = options;
  if (on === undefined || on === null) throw invalidOption("on", 'a condition, such as "target.id = source.id"');
  for (const [option, alias] of Object.entries({ targetAlias, sourceAlias })) {
    if (typeof alias !== "string" || alias === "") throw invalidOption(option, "a name");
  }
  if (targetAlias.toLowerCase() === sourceAlias.toLowerCase())
    throw invalidOption("sourceAlias", "different from targetAlias");
  const matched = checkClauses("whenMatched", options.whenMatched, ["update", "delete"], true);
  const notMatched = checkClauses("whenNotMatched", options.whenNotMatched, ["insert"], true);
  const notMatchedBySource = checkClauses(
    "whenNotMatchedBySource",
    options.whenNotMatchedBySource,
    ["update", "delete"],
    false,
  );
  if (matched.length + notMatched.length + notMatchedBySource.length === 0) {
    throw invalidOption("whenMatched", "given a clause, unless whenNotMatched or whenNotMatchedBySource has one");
  }
  return {
    on: optionalWhere({ where: on })!,
    aliases: { target: targetAlias, source: sourceAlias },
    matched,
    notMatched,
    notMatchedBySource,
  };
}

/** Clauses as Spark's history shows them, without the values that were bound into them. */
export function describeClauses(clauses: readonly Clause[]): string {
  return JSON.stringify(
    clauses.map(({ where, action }) => ({
      predicate: where && formatExpression(where, { hideBoundValues: true }),
      actionType: action,
    })),
  );
}

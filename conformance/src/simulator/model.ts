import { matches, type Operation, type Row } from "./scenario.ts";

/** A table as the model sees it: no files and no log. */
export interface Contents {
  /** The columns after id, part and val. */
  readonly added: readonly string[];
  readonly rows: readonly Row[];
  /** The constraint `val < limit`. */
  readonly limit?: number | undefined;
  readonly txn?: number | undefined;
}

export const EMPTY: Contents = { added: [], rows: [] };

/** Rows as sorted text, so that two bags of them can be compared. An absent value is a null. */
export function canonical(rows: readonly object[]): string[] {
  const text = (row: object): string =>
    Object.entries(row)
      .flatMap(([name, value]) => (value === null ? [] : `${name}=${value}`))
      .sort()
      .join(" ");
  return rows.map(text).sort();
}

export function sameContents(a: Contents, b: Contents): boolean {
  const text = ({ added, rows, limit, txn }: Contents): string => JSON.stringify([added, canonical(rows), limit, txn]);
  return text(a) === text(b);
}

function renamed({ added, rows }: Contents, column: string, to: string | undefined): Partial<Contents> {
  return {
    added: added.flatMap((name) => (name === column ? (to ?? []) : name)),
    rows: rows.map(({ [column]: value = null, ...rest }) => ({ ...rest, ...(to && { [to]: value }) }) as Row),
  };
}

function merged(target: readonly Row[], source: readonly Row[], kind: Operation["kind"]): Row[] {
  const kept = target.flatMap((row) => {
    const match = source.find(({ id }) => id === row.id);
    if (kind === "insertMissing") return row;
    if (match) return { ...row, part: match.part, val: match.val };
    return kind === "synchronize" ? [] : row;
  });
  return [...kept, ...source.filter((row) => !target.some(({ id }) => id === row.id))];
}

function changeOf(before: Contents, operation: Operation, restored: Contents): Partial<Contents> | undefined {
  const { rows, added } = before;
  switch (operation.kind) {
    case "append":
      if (operation.txn !== undefined && operation.txn <= (before.txn ?? -1)) return {};
      return { rows: [...rows, ...operation.rows], txn: operation.txn ?? before.txn };
    case "appendNewColumn":
      return {
        added: [...new Set([...added, operation.column])],
        rows: [...rows, ...operation.rows.map((row) => ({ ...row, [operation.column]: row.val }))],
      };
    case "overwrite":
      return { rows: operation.rows };
    case "overwritePartitions":
      return {
        rows: [...rows.filter((row) => operation.rows.every(({ part }) => part !== row.part)), ...operation.rows],
      };
    case "overwriteWhere":
      return { rows: [...rows.filter((row) => !matches(operation.where, row)), ...operation.rows] };
    case "delete":
      return { rows: rows.filter((row) => !matches(operation.where, row)) };
    case "increment":
      return { rows: rows.map((row) => (matches(operation.where, row) ? { ...row, val: row.val + 7 } : row)) };
    case "copy": {
      const copied = rows.filter((row) => matches(operation.where, row));
      return { rows: [...rows, ...copied.map(({ id, part, val }) => ({ id, part, val }))] };
    }
    case "move":
      return { rows: rows.map((row) => (matches(operation.where, row) ? { ...row, part: operation.to } : row)) };
    case "upsert":
    case "insertMissing":
    case "synchronize":
      return { rows: merged(rows, operation.rows, operation.kind) };
    case "addColumn":
      return added.includes(operation.column) ? undefined : { added: [...added, operation.column] };
    case "dropColumn":
      return added.includes(operation.column) ? renamed(before, operation.column, undefined) : undefined;
    case "renameColumn":
      if (!added.includes(operation.column)) return undefined;
      if (operation.to === operation.column) return {};
      return added.includes(operation.to) ? undefined : renamed(before, operation.column, operation.to);
    case "addConstraint":
      return before.limit === undefined ? { limit: operation.limit } : undefined;
    case "dropConstraint":
      return before.limit === undefined ? undefined : { limit: undefined };
    case "restore":
      return { added: restored.added, rows: restored.rows, limit: restored.limit };
    default:
      return {};
  }
}

/** The table after an operation that runs alone, or undefined if it must be refused. */
export function apply(before: Contents, operation: Operation, restored: Contents): Contents | undefined {
  const change = changeOf(before, operation, restored);
  const after = change && { ...before, ...change };
  return after?.rows.every(({ val }) => val < (after.limit ?? Number.POSITIVE_INFINITY)) ? after : undefined;
}

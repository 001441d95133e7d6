import { VarveError } from "@varve/base";
import { formatPath } from "@varve/columnar";
import type { ColumnChanges, CommitOptions, CommitResult, Table } from "@varve/table";
import { commitOptions } from "../context.ts";
import { commitRows } from "../rows.ts";
import { checkCondition, columnPosition, columnSpec } from "./columns.ts";
import type { Action, StatementParser } from "./statement-parser.ts";

type Change = (table: Table, options: CommitOptions) => Promise<CommitResult>;

function refuse(feature: string, next: string): never {
  throw new VarveError("UNSUPPORTED_FEATURE", `${feature} is not supported. ${next}.`, { feature });
}

function addColumns(parser: StatementParser): Change {
  const added = parser.looseList(() => {
    const path = parser.path();
    return { parent: path.slice(0, -1), ...columnSpec(parser, path.at(-1)!), position: columnPosition(parser) };
  });
  const { parent, position } = added[0]!;
  if (added.some(({ definition }) => Object.keys(definition).length > 0)) {
    refuse(
      "Adding a generated column, or one with a default,",
      "Add it plainly, then use ALTER COLUMN ... SET DEFAULT",
    );
  }
  // One commit adds a run of columns at one place.
  const follows = (column: (typeof added)[number], index: number): boolean =>
    JSON.stringify(column.parent) === JSON.stringify(parent) &&
    (column.position.after === added[index]!.field.name ||
      Object.keys({ ...position, ...column.position }).length === 0);
  if (!added.slice(1).every(follows))
    refuse("Adding columns at several places in one statement", "Use a statement for each place");
  const schema = { fields: added.map(({ field }) => field) };
  return (table, options) =>
    table.addColumns(schema, { ...position, parent: parent.length > 0 ? parent : undefined, ...options });
}

function columnChanges(parser: StatementParser): ColumnChanges {
  if (parser.accept("TYPE") || parser.accept("SET", "DATA", "TYPE")) return { type: parser.type() };
  if (parser.accept("COMMENT")) return { comment: parser.text() };
  if (parser.accept("SET", "NOT", "NULL")) return { nullable: false };
  if (parser.accept("DROP", "NOT", "NULL")) return { nullable: true };
  if (parser.accept("SET", "DEFAULT")) return { default: parser.storedExpression() };
  if (parser.accept("DROP", "DEFAULT")) return { default: null };
  if (parser.at("FIRST") || parser.at("AFTER")) return columnPosition(parser);
  return parser.fail("Expected TYPE, COMMENT, FIRST, AFTER, SYNC IDENTITY, or SET or DROP with NOT NULL or DEFAULT");
}

function readChange(parser: StatementParser): Change {
  const columns = (verb: string): boolean => parser.accept(verb, "COLUMNS") || parser.accept(verb, "COLUMN");
  if (columns("ADD")) return addColumns(parser);
  if (columns("DROP")) {
    const paths = parser.looseList(() => parser.path());
    return (table, options) => table.dropColumns(paths, options);
  }
  if (parser.accept("RENAME", "COLUMN")) {
    const path = parser.path();
    parser.expect("TO");
    const name = parser.identifier();
    return (table, options) => table.renameColumn(path, name, options);
  }
  if (parser.accept("ALTER") || parser.accept("CHANGE")) {
    parser.accept("COLUMN");
    const path = parser.path();
    if (parser.accept("SYNC", "IDENTITY")) return (table, options) => table.syncIdentity(formatPath(path), options);
    const changes = columnChanges(parser);
    return (table, options) => table.alterColumn(path, changes, options);
  }
  if (parser.accept("ADD", "CONSTRAINT")) {
    const [name, condition] = [parser.identifier(), checkCondition(parser)];
    return (table, options) => table.addConstraint(name, condition, options);
  }
  if (parser.accept("DROP", "CONSTRAINT")) {
    const [ifExists, name] = [parser.accept("IF", "EXISTS"), parser.identifier()];
    return (table, options) => table.dropConstraint(name, { ifExists, ...options });
  }
  if (parser.accept("DROP", "FEATURE")) {
    const feature = parser.peek().kind === "string" ? parser.string() : parser.identifier();
    const truncateHistory = parser.accept("TRUNCATE", "HISTORY");
    return (table, options) => table.dropFeature(feature, { truncateHistory, ...options });
  }
  if (parser.accept("SET", "TBLPROPERTIES")) {
    const properties = parser.properties();
    return (table, options) => table.setProperties(properties, options);
  }
  if (parser.accept("UNSET", "TBLPROPERTIES")) {
    const [ifExists, names] = [parser.accept("IF", "EXISTS"), parser.list(() => parser.propertyName())];
    return (table, options) => table.unsetProperties(names, { ifExists, ...options });
  }
  if (parser.accept("CLUSTER", "BY")) {
    const paths = parser.accept("NONE") ? [] : parser.list(() => parser.path());
    return (table, options) => table.clusterBy(paths, options);
  }
  return parser.fail(
    "Expected ADD, DROP, RENAME or ALTER COLUMN, ADD or DROP CONSTRAINT, DROP FEATURE, SET or UNSET TBLPROPERTIES, or CLUSTER BY",
  );
}

export function alterStatement(parser: StatementParser): Action {
  parser.expect("TABLE");
  const name = parser.tableName();
  const change = readChange(parser);
  return async (context) =>
    commitRows(await change(await context.catalog.openDelta(name, context.signal), commitOptions(context)));
}

import { parseSchema, type Schema } from "@varve/columnar";
import { type CommitOptions, type CommitResult, createTable, type Table } from "@varve/table";
import type { Pair } from "../flag-values.ts";
import { printCommit } from "../output/report.ts";
import type { Terminal } from "../output/terminal.ts";
import { UsageError } from "../usage-error.ts";
import { propertiesFor } from "./new-table.ts";
import { type CommitFlags, commitOptions, open, type TableFlags, tableOptions } from "./open.ts";

interface CreateFlags extends CommitFlags {
  readonly schema: string;
  readonly partitionBy?: string[];
  readonly clusterBy?: string[];
  readonly property?: Pair[];
  readonly constraint?: Pair[];
  readonly description?: string;
  readonly ifNotExists?: boolean;
  readonly location?: string;
}

export async function create(terminal: Terminal, location: string, flags: CreateFlags): Promise<void> {
  const { partitionBy, clusterBy, description, ifNotExists } = flags;
  const schema = parseSchema(flags.schema);
  const table = await createTable(location, {
    ...(await tableOptions(terminal, location, flags)),
    ...commitOptions(terminal, flags),
    ...{ schema, partitionBy, clusterBy, description, ifNotExists, location: flags.location },
    properties: propertiesFor(terminal, schema.fields, flags.property),
    constraints: Object.fromEntries(flags.constraint ?? []),
  });
  const result = table.creation ?? {
    version: (await table.snapshot()).version,
    committed: false,
    metrics: {},
    warnings: [],
  };
  await printCommit(terminal, flags, result, "Created the table", "The table is there already");
}

interface AlterFlags extends TableFlags {
  readonly addColumn?: string[];
  readonly dropColumn?: string[];
  readonly renameColumn?: Pair[];
  readonly property?: Pair[];
  readonly unsetProperty?: string[];
  readonly addConstraint?: Pair[];
  readonly dropConstraint?: string;
  readonly dropFeature?: string;
  readonly truncateHistory?: boolean;
  readonly syncIdentity?: string;
  readonly clusterBy?: string[];
}

type Change = (table: Table, options: CommitOptions) => Promise<CommitResult>;

function inSql(change: string, { timeZone }: TableFlags): Change {
  return async (table, { signal }) => {
    const session = (await import("@varve/sql")).openSession({ tables: { t: table }, timeZone });
    const result = await session.execute<{ version: bigint; committed: boolean }>(`ALTER TABLE t ${change}`, {
      signal,
    });
    const { version, committed } = (await result.toArray())[0]!;
    return { version: Number(version), committed, metrics: {}, warnings: result.warnings };
  };
}

function changesOf(change: string | undefined, flags: AlterFlags): Change[] {
  const { addColumn, dropColumn, property, unsetProperty, dropConstraint, clusterBy } = flags;
  const { dropFeature, truncateHistory, syncIdentity } = flags;
  if (truncateHistory && !dropFeature) throw new UsageError("--truncate-history goes with --drop-feature.");
  const added: Schema = { fields: (addColumn ?? []).flatMap((text) => parseSchema(text).fields) };
  const changes: (Change | "" | undefined)[] = [
    change && inSql(change, flags),
    addColumn && ((table, options) => table.addColumns(added, options)),
    dropColumn && ((table, options) => table.dropColumns(dropColumn, options)),
    property && ((table, options) => table.setProperties(new Map(property), options)),
    unsetProperty && ((table, options) => table.unsetProperties(unsetProperty, options)),
    dropConstraint && ((table, options) => table.dropConstraint(dropConstraint, options)),
    clusterBy && ((table, options) => table.clusterBy(clusterBy, options)),
    dropFeature && ((table, options) => table.dropFeature(dropFeature, { ...options, truncateHistory })),
    syncIdentity && ((table, options) => table.syncIdentity(syncIdentity, options)),
    ...(flags.renameColumn ?? []).map(
      ([from, to]): Change =>
        (table, options) =>
          table.renameColumn(from, to, options),
    ),
    ...(flags.addConstraint ?? []).map(
      ([name, condition]): Change =>
        (table, options) =>
          table.addConstraint(name, condition, options),
    ),
  ];
  return changes.filter((each) => typeof each === "function");
}

export async function alter(
  terminal: Terminal,
  location: string,
  change: string | undefined,
  flags: AlterFlags,
): Promise<void> {
  const [only, other] = changesOf(change, flags);
  if (only === undefined) throw new UsageError("Say what to change. See varve alter --help.");
  if (other) throw new UsageError("Each change is one commit, so give one kind at a time.");
  const result = await only(await open(terminal, location, flags), commitOptions(terminal, flags));
  await printCommit(terminal, flags, result, "Altered the table", "The table is so already");
}

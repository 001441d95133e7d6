import type { Batch, DataType, Field, Schema } from "@varve/columnar";
import type { Expression } from "@varve/expressions";
import type { Snapshot, Table, TableRead } from "@varve/table";
import { isTable } from "../catalog.ts";
import type { Context } from "../context.ts";
import type { Engine } from "../duckdb/engine.ts";
import type { Relation } from "../duckdb/feed.ts";
import { type Rows, readOf } from "../rows.ts";
import type { Mention } from "../text/table-names.ts";
import { directReadSql } from "./direct-read.ts";
import { parquetRelation, textFileSql } from "./files.ts";
import { changesRelation, rowsRelation, snapshotRelation, snapshotShares } from "./relations.ts";

export interface ReadHints {
  /** Only the rows that match are needed. */
  readonly where: Expression | undefined;
  /** The columns that `sql` must give. All by default. */
  readonly fields?: readonly Field[];
  /** Whether the query joins, groups or sorts, and so gains from estimates and threads. */
  readonly isHeavy: boolean;
  readonly conditionsMayFail?: boolean;
  /** Turns SQL for a value that DuckDB has read itself into SQL for the value that the query expects. */
  readonly adapt?: (sql: string, type: DataType) => string;
}

/** How DuckDB gets some rows: by SQL of its own, or from Varve, in shares. */
export type WayIn =
  { readonly sql: string } | { readonly relations: readonly Relation[]; readonly isFiltered: boolean };

export interface ScanRequest {
  readonly columns: readonly string[];
  readonly where?: Expression;
  readonly limit?: number;
  readonly offset?: number;
}

/** A table that Varve knows the columns of, or SQL by which DuckDB reads a text file. */
export type Source =
  | {
      readonly schema: Schema;
      readonly timeZone?: string;
      wayIn(hints: ReadHints): Promise<WayIn>;
      /** Reads it without DuckDB. */
      scan?(request: ScanRequest): Rows;
    }
  | { readonly sql: string };

export function relationSource(relation: Relation): Source {
  return { schema: relation.schema, wayIn: async () => ({ relations: [relation], isFiltered: false }) };
}

/** The tables of one query, each at one version. */
export class QuerySources {
  /** What the query's SQL refers to by index. */
  readonly relations: Relation[] = [];
  readonly reads: TableRead[] = [];
  readonly #engine: Engine;
  readonly #context: Context;
  readonly #pinned = new Map<string, Snapshot>();

  constructor(engine: Engine, context: Context) {
    this.#engine = engine;
    this.#context = context;
  }

  /** The query of some rows that Varve feeds. DuckDB gives each share a thread. */
  fed = (...shares: readonly Relation[]): string =>
    shares.map((share) => this.#engine.feeds.sql(this.relations.push(share) - 1, share.schema)).join(" UNION ALL ");

  async open({ table, at, changes }: Mention): Promise<Source> {
    const { catalog, signal } = this.#context;
    const opened = await (at || changes ? catalog.openDelta(table, signal) : catalog.open(table, signal));
    if (isTable(opened)) return changes ? this.#changes(opened, changes) : this.#snapshot(opened, at);
    if ("read" in opened) {
      this.reads.push(...(opened.reads ?? []));
      return relationSource(rowsRelation(opened));
    }
    if (opened.format === "parquet") return relationSource(await parquetRelation(opened, this.#context));
    return { sql: await textFileSql(opened, this.#engine, signal) };
  }

  async #latest(table: Table): Promise<Snapshot> {
    const snapshot = this.#pinned.get(table.location) ?? (await table.snapshot({ signal: this.#context.signal }));
    this.#pinned.set(table.location, snapshot);
    return snapshot;
  }

  async #changes(table: Table, changes: NonNullable<Mention["changes"]>): Promise<Source> {
    const { from, to = (await this.#latest(table)).version } = changes;
    if (changes.to === undefined) this.reads.push(readOf(await this.#latest(table)));
    // With no end given, it is raised to the start, so that a start past the latest is reported as a missing version.
    const end = changes.to ?? (typeof from === "number" ? Math.max(from, to as number) : to);
    const schema = await table.changes({ from, to: end, signal: this.#context.signal }).schema;
    const wayIn = async ({ where }: ReadHints): Promise<WayIn> => ({
      relations: [changesRelation(table, { from, to }, schema, where)],
      isFiltered: true,
    });
    return { schema, timeZone: table.timeZone, wayIn };
  }

  async #snapshot(table: Table, at: Mention["at"]): Promise<Source> {
    const { signal } = this.#context;
    const snapshot = await (at ? table.snapshot({ ...at, signal }) : this.#latest(table));
    const wayIn = async ({
      where,
      isHeavy,
      fields = snapshot.schema.fields,
      conditionsMayFail = false,
      adapt = (sql) => sql,
    }: ReadHints): Promise<WayIn> => {
      if (!at) this.reads.push(readOf(snapshot, where));
      const read = { engine: this.#engine, fields, fed: this.fed, conditionsMayFail, adapt, signal };
      const sql = await directReadSql(table.location, snapshot, where, read);
      if (sql) return { sql };
      const relations = isHeavy
        ? await snapshotShares(snapshot, where, this.#context)
        : [snapshotRelation(snapshot, where, this.#context)];
      return { relations, isFiltered: true };
    };
    const scan = (request: ScanRequest): Rows => {
      if (!at) this.reads.push(readOf(snapshot, request.where));
      const read = (): AsyncIterable<Batch> =>
        this.#engine.whileOpen(snapshot.scan({ ...request, signal, onProgress: this.#context.onProgress }));
      return { schema: snapshot.schema, reads: this.reads, read };
    };
    return { schema: snapshot.schema, timeZone: table.timeZone, wayIn, scan };
  }
}

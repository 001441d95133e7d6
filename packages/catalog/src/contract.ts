import type { DomainMetadata, LogAccess, TableConfig } from "@varve/delta-protocol";
import type { CallOptions, OpenedStore, StorageSettings, Store } from "@varve/storage";

/** What a catalog is told of a table. */
export interface Definition {
  readonly config: TableConfig;
  readonly domains: readonly DomainMetadata[];
  readonly version: number;
  /** The time of that version, in epoch milliseconds. */
  readonly timestamp: number;
}

/** A table's `_delta_log` as files, and what a client takes from the world besides. */
export interface StoredLog extends LogAccess {
  readonly store: Store;
  /** The start of each key in `_delta_log`, ending in a slash. */
  readonly prefix: string;
  readonly environment: {
    now(): number;
    sleep(milliseconds: number): Promise<void>;
    random(): number;
    uuid(): string;
  };
}

/** One table, as its catalog knows it or is about to. */
export interface CatalogEntry {
  /** Such as `uc://main.sales.orders`. */
  readonly name: string;
  /** Where its files are. */
  readonly location: string;
  /** False if the catalog does not say that it is a Delta table. */
  readonly isDelta: boolean;
  /** The properties that a new definition of it must have. Features are among them, as `delta.feature.NAME`. */
  readonly requiredProperties: ReadonlyMap<string, string>;
  /** Its store, with the catalog's credentials where it has any and `settings` has none. */
  openStore(settings?: StorageSettings, options?: CallOptions): Promise<OpenedStore>;
  /** The way to its commits: through the catalog if that manages it, and otherwise the files themselves. */
  accessLog(files: StoredLog): LogAccess;
  /** Tells the catalog of a change of definition. Absent where each commit does that. */
  update?(definition: Definition): Promise<void>;
}

/** A table that has no name yet. A managed one gets it with its first commit, and any other from `register`. */
export interface NewEntry extends CatalogEntry {
  /** `location` is the same place, as a URL that other engines can open. */
  register?(location: string, definition: Definition): Promise<void>;
}

/** A catalog, a schema or a table. */
export interface Listed {
  /** As `list` or `openTable` takes it. */
  readonly name: string;
  readonly kind: "catalog" | "schema" | "table";
  /** In the catalog's words, such as MANAGED, EXTERNAL or VIEW. */
  readonly type?: string | undefined;
  /** In capitals, such as DELTA. */
  readonly format?: string | undefined;
  readonly location?: string | undefined;
  readonly description?: string | undefined;
}

/** Each call takes a whole name, with its scheme. */
export interface Catalog {
  /** Undefined if there is no such table. */
  find(name: string, options?: CallOptions): Promise<CatalogEntry | undefined>;
  /** Makes ready for a new table: at `location`, or else where the catalog chooses. */
  prepare(name: string, options?: CallOptions & { readonly location?: string | undefined }): Promise<NewEntry>;
  /** What lies directly under a name: the tables of a schema, the schemas of a catalog, or for `uc://` the catalogs. */
  list(parent: string, options?: CallOptions): Promise<Listed[]>;
  /** Gives false if there was no such table. A catalog deletes the files of a managed table too, in its own time. */
  drop(name: string, options?: CallOptions): Promise<boolean>;
}

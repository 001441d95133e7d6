import { checkOptions, hasCode, VarveError } from "@varve/base";
import { CATALOG_ID_PROPERTY, type LogAccess } from "@varve/delta-protocol";
import type { CallOptions } from "@varve/storage";
import { REQUEST_OPTIONS } from "@varve/storage/requests";
import type { Catalog, CatalogEntry, Listed, NewEntry, StoredLog } from "../contract.ts";
import { ManagedLog } from "../managed-log.ts";
import { formatName, parentParts } from "../names.ts";
import { allPages, hasStatus, type Json, nameTaken, objectIn, optionalText, type Service, textIn } from "../service.ts";
import { lacksDeltaApi, signIn, UNITY_OPTIONS, type UnitySettings } from "./sign-in.ts";
import { TableApi, UnityRatifier } from "./table-api.ts";
import { openVendedStore, type Vend, vendedByTablesApi, vendedFor } from "./vended-store.ts";
import { definitionOf, requirementsOf } from "./wire.ts";

/** What a managed table was given when it was made, and must keep when it is replaced. */
const KEPT_PROPERTIES = [
  CATALOG_ID_PROPERTY,
  "delta.checkpointPolicy",
  "delta.checkpoint.writeStatsAsJson",
  "delta.checkpoint.writeStatsAsStruct",
  "delta.enableDeletionVectors",
  "delta.enableInCommitTimestamps",
];

const LEVELS = [
  { kind: "catalog", path: "catalogs" },
  { kind: "schema", path: "schemas" },
  { kind: "table", path: "tables" },
] as const;

function entryOf(name: string, location: string, vend: Vend): CatalogEntry {
  return {
    name,
    location,
    isDelta: true,
    requiredProperties: new Map(),
    openStore: (settings = {}, options) => openVendedStore(location, settings, vend, options?.signal),
    accessLog: (files) => files,
  };
}

function through(ratifier: UnityRatifier): (files: StoredLog) => LogAccess {
  return (files) => {
    const log = new ManagedLog(ratifier, files);
    return { source: log, committer: log };
  };
}

/** Only the catalog's own engine may write a managed table whose commits do not go through the catalog. */
function readOnly(name: string): (files: StoredLog) => LogAccess {
  const refuse = async (): Promise<never> => {
    const message = `${name} is a managed table without the feature catalogManaged, so only its catalog's own engine may write to it.`;
    throw new VarveError("UNSUPPORTED_FEATURE", message, {
      access: "write",
      feature: "managed tables without catalogManaged",
    });
  };
  return ({ source }) => ({
    source,
    committer: { commit: refuse, publish: refuse, delete: refuse, allows: async () => false },
  });
}

function isCatalogManaged(properties: unknown): boolean {
  return Object.hasOwn(objectIn(properties), "delta.feature.catalogManaged");
}

/** A client of Unity Catalog: the open-source server, or Databricks'. Making one sends no request. */
export class UnityCatalog implements Catalog {
  readonly #service: Service;

  constructor(settings: UnitySettings = {}) {
    checkOptions("UnityCatalog", settings, [...UNITY_OPTIONS, "env", ...REQUEST_OPTIONS]);
    this.#service = signIn(settings);
  }

  async find(name: string, { signal }: CallOptions = {}): Promise<CatalogEntry | undefined> {
    const api = new TableApi(this.#service, name);
    let metadata: Json;
    try {
      metadata = objectIn((await api.load(signal)).metadata);
    } catch (error) {
      if (lacksDeltaApi(error)) return this.#findByTablesApi(api, signal);
      if (hasStatus(error, 404)) return undefined;
      throw error;
    }
    const [id, location] = [textIn(metadata, "table-uuid"), textIn(metadata, "location")];
    const entry = entryOf(api.name, location, async (right, signal) =>
      vendedFor(location, await api.credentials(right, signal)),
    );
    if (!isCatalogManaged(metadata.properties)) {
      if (metadata["table-type"] === "MANAGED") return { ...entry, accessLog: readOnly(api.name) };
      return { ...entry, update: (definition) => api.redefine(id, definition) };
    }
    const kept = Object.entries(objectIn(metadata.properties)).filter(([key]) => KEPT_PROPERTIES.includes(key));
    const requiredProperties = new Map(kept.map(([key, value]) => [key, String(value)]));
    return { ...entry, requiredProperties, accessLog: through(new UnityRatifier(api, id)) };
  }

  async prepare(name: string, { location, signal }: Parameters<Catalog["prepare"]>[1] = {}): Promise<NewEntry> {
    const api = new TableApi(this.#service, name);
    return location === undefined ? this.#prepareManaged(api, signal) : this.#prepareExternal(api, location);
  }

  async list(parent: string, { signal }: CallOptions = {}): Promise<Listed[]> {
    const parts = parentParts(parent, "uc");
    const { kind, path } = LEVELS[parts.length]!;
    const purpose = `list ${formatName("uc", parts)}`;
    const within = { catalog_name: parts[0], schema_name: parts[1] };
    const page = (token: string | undefined): Promise<Json> =>
      this.#service.send({ method: "GET", path: `/${path}`, query: { ...within, page_token: token }, purpose, signal });
    return (await allPages(page, path, "next_page_token")).map((item) => ({
      name: formatName("uc", [...parts, textIn(item, "name")]),
      kind,
      type: optionalText(item.table_type),
      format: optionalText(item.data_source_format),
      location: kind === "table" ? optionalText(item.storage_location) : undefined,
      description: optionalText(item.comment),
    }));
  }

  async drop(name: string, { signal }: CallOptions = {}): Promise<boolean> {
    const api = new TableApi(this.#service, name);
    // Once only: a repeat could drop a table that has taken the name since.
    const request = {
      method: "DELETE",
      path: `/tables/${api.fullName}`,
      purpose: `drop ${api.name}`,
      signal,
      isOnce: true,
    } as const;
    // Looking first keeps a view, or a table of another format, from being dropped for a Delta table.
    if (!(await this.find(name, { signal }))) return false;
    await this.#service.send(request).catch((error: unknown) => {
      // The open-source server answers with plain text.
      if (!hasStatus(error, 200)) throw error;
    });
    return true;
  }

  async #prepareManaged(api: TableApi, signal: AbortSignal | undefined): Promise<NewEntry> {
    const staging = await api.stage(signal);
    const [id, location] = [textIn(staging, "table-id"), textIn(staging, "location")];
    const ratifier = new UnityRatifier(api, id, location);
    const path = `/delta/v1/staging-tables/${encodeURIComponent(id)}/credentials`;
    const vend: Vend = async (right, signal) => {
      const purpose = `give credentials for the new table ${api.name}`;
      const reply = ratifier.isCreated
        ? api.credentials(right, signal)
        : this.#service.send({ method: "GET", path, purpose, signal });
      return vendedFor(location, await reply);
    };
    return {
      ...entryOf(api.name, location, vend),
      requiredProperties: requirementsOf(staging),
      accessLog: through(ratifier),
    };
  }

  #prepareExternal(api: TableApi, location: string): NewEntry {
    let id: string | undefined;
    const vend: Vend = async (operation, signal) => {
      if (id !== undefined) return vendedFor(location, await api.credentials(operation, signal));
      const body = { url: location, operation: operation === "READ" ? "PATH_READ" : "PATH_CREATE_TABLE" };
      const request = {
        path: "/temporary-path-credentials",
        body,
        purpose: `give credentials for ${location}`,
        signal,
      };
      return vendedByTablesApi(await this.#service.send({ method: "POST", ...request }));
    };
    return {
      ...entryOf(api.name, location, vend),
      async register(url, { config, domains, timestamp }) {
        const reply = await api.create("EXTERNAL", url, definitionOf(config, domains, timestamp));
        if (reply === undefined) throw nameTaken(api.name, undefined);
        id = textIn(objectIn(reply.metadata), "table-uuid");
      },
      update: async (definition) => (id === undefined ? undefined : api.redefine(id, definition)),
    };
  }

  /** A server without the Delta API still says where a table is, and gives credentials for it. */
  async #findByTablesApi(
    { name, fullName }: TableApi,
    signal: AbortSignal | undefined,
  ): Promise<CatalogEntry | undefined> {
    const table = await this.#service
      .send({ method: "GET", path: `/tables/${fullName}`, purpose: `find ${name}`, signal })
      .catch((error: unknown) => (isMissing(error) ? undefined : Promise.reject(error)));
    if (table === undefined) return undefined;
    const format = optionalText(table.data_source_format);
    if (format !== "DELTA" || !optionalText(table.storage_location)) {
      const what = [table.table_type, format].filter(optionalText).join(" ");
      throw new VarveError(
        "UNSUPPORTED_FEATURE",
        `${name} is not a stored Delta table: the catalog calls it ${what}.`,
        { feature: what },
      );
    }
    if (isCatalogManaged(table.properties)) {
      const message = `${name} has the feature catalogManaged, but the catalog does not serve its commits by the Delta API (delta/v1). Enable that, or upgrade the catalog.`;
      throw new VarveError("UNSUPPORTED_FEATURE", message, { access: "read", feature: "catalogManaged" });
    }
    const entry = entryOf(name, textIn(table, "storage_location"), async (operation, signal) => {
      const request = {
        body: { table_id: table.table_id, operation },
        purpose: `give ${operation} credentials for ${name}`,
        signal,
      };
      return vendedByTablesApi(
        await this.#service.send({ method: "POST", path: "/temporary-table-credentials", ...request }),
      );
    });
    return table.table_type === "EXTERNAL" ? entry : { ...entry, accessLog: readOnly(name) };
  }
}

/** A 404 with no code comes from some other server, and says nothing of the table. */
function isMissing(error: unknown): boolean {
  return hasCode(error, "CATALOG_FAILED") && error.status === 404 && error.serviceCode !== undefined;
}

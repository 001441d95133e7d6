import { hasCode, VarveError } from "@varve/base";
import { type CommitContent, inCommitTimestampOf } from "@varve/delta-protocol";
import type { Definition } from "../contract.ts";
import { outcomeUnknown, type Ratified, type Ratifier, type StagedCommit } from "../managed-log.ts";
import { formatName, tableParts } from "../names.ts";
import { hasStatus, type Json, nameTaken, objectIn, type Request, type Service } from "../service.ts";
import {
  commitReport,
  commitUpdates,
  definitionOf,
  definitionUpdates,
  domainsIn,
  domainUpdates,
  ratifiedOf,
} from "./wire.ts";

type Signal = AbortSignal | undefined;

/** The calls of the Delta API about one name. */
export class TableApi {
  readonly name: string;
  /** The name as the older API takes it. */
  readonly fullName: string;
  readonly #service: Service;
  readonly #table: string;
  readonly #schemaPath: string;
  readonly #path: string;

  constructor(service: Service, name: string) {
    const parts = tableParts(name, "uc");
    const [catalog, schema, table] = parts.map(encodeURIComponent);
    this.name = formatName("uc", parts);
    this.fullName = [catalog, schema, table].join(".");
    this.#service = service;
    this.#table = parts[2]!;
    this.#schemaPath = `/delta/v1/catalogs/${catalog}/schemas/${schema}`;
    this.#path = `${this.#schemaPath}/tables/${table}`;
  }

  load(signal: Signal): Promise<Json> {
    return this.#service.send({ method: "GET", path: this.#path, purpose: `find ${this.name}`, signal });
  }

  /** Like `load`, for a table that was opened before. */
  async reload(id: string, signal: Signal): Promise<Json> {
    const { name } = this;
    const reply = await this.load(signal).catch((cause: unknown) => {
      if (!hasStatus(cause, 404)) throw cause;
      throw new VarveError("TABLE_NOT_FOUND", `The table ${name} has been dropped or renamed.`, {
        location: name,
        cause,
      });
    });
    if (objectIn(reply.metadata)["table-uuid"] === id) return reply;
    throw new VarveError("TABLE_REPLACED", `The name ${name} is now another table's. Open it again.`, {
      location: name,
    });
  }

  credentials(operation: string, signal: Signal): Promise<Json> {
    const purpose = `give ${operation} credentials for ${this.name}`;
    return this.#service.send({
      method: "GET",
      path: `${this.#path}/credentials`,
      query: { operation },
      purpose,
      signal,
    });
  }

  stage(signal: Signal): Promise<Json> {
    const path = `${this.#schemaPath}/staging-tables`;
    return this.#service
      .send({ method: "POST", path, body: { name: this.#table }, purpose: `make room for ${this.name}`, signal })
      .catch((error: unknown) => Promise.reject(hasStatus(error, 409) ? nameTaken(this.name, error) : error));
  }

  /** Undefined if another table has the name. After a lost answer, that may be this very table. */
  async create(type: "MANAGED" | "EXTERNAL", location: string, definition: object): Promise<Json | undefined> {
    let isInDoubt = false;
    const onDoubt = (): void => {
      isInDoubt = true;
    };
    const body = { name: this.#table, "table-type": type, location, ...definition };
    try {
      return await this.#service.send({
        method: "POST",
        path: `${this.#schemaPath}/tables`,
        body,
        purpose: `create ${this.name}`,
        onDoubt,
      });
    } catch (refusal) {
      if (!isInDoubt && !hasStatus(refusal, 409)) throw refusal;
      const found = await this.load(undefined).catch(() =>
        Promise.reject(isInDoubt ? outcomeUnknown(0, refusal) : refusal),
      );
      const trimmed = (url: unknown): string => String(url).replace(/\/+$/, "");
      return trimmed(objectIn(found.metadata).location) === trimmed(location) ? found : undefined;
    }
  }

  update(id: string, updates: readonly object[], request: Omit<Request, "method" | "path">): Promise<Json> {
    const body = { requirements: [{ type: "assert-table-uuid", uuid: id }], updates };
    return this.#service.send({ method: "POST", path: this.#path, body, ...request });
  }

  /** Brings the catalog's copy of an external table's definition up to a version. */
  async redefine(id: string, { config, domains, version, timestamp }: Definition): Promise<void> {
    const metadata = objectIn((await this.reload(id, undefined)).metadata);
    if (Number(metadata["last-commit-version"]) > version) return;
    // Properties that someone gave the catalog alone are not the log's to take away.
    const oldKeys = Object.keys(objectIn(metadata.properties)).filter((key) =>
      /^delta\.(?!rowTracking\.rowId)/.test(key),
    );
    const snapshot = {
      action: "update-metadata-snapshot-version",
      "last-commit-version": version,
      "last-commit-timestamp-ms": timestamp,
    };
    const updates = [...definitionUpdates(config, oldKeys), ...domainUpdates(domains), snapshot];
    await this.update(id, updates, { purpose: `update ${this.name}` });
  }

  /** The commit stands whatever comes of this. */
  async report(id: string, content: CommitContent): Promise<void> {
    const body = { "table-id": id, report: { "commit-report": commitReport(content.actions) } };
    await Promise.allSettled([
      this.#service.send({
        method: "POST",
        path: `${this.#path}/metrics`,
        body,
        purpose: "take a commit's metrics",
        isOnce: true,
      }),
    ]);
  }
}

/** Unity Catalog's side of one managed table. */
export class UnityRatifier implements Ratifier {
  readonly #api: TableApi;
  readonly #id: string;
  /** Where the table is to be, until it is created. */
  #staging: string | undefined;

  constructor(api: TableApi, id: string, staging?: string) {
    this.#api = api;
    this.#id = id;
    this.#staging = staging;
  }

  get isCreated(): boolean {
    return this.#staging === undefined;
  }

  async ask(signal: Signal): Promise<Ratified> {
    if (!this.isCreated) return { latest: -1, unpublished: [], allowed: [] };
    return ratifiedOf(await this.#api.reload(this.#id, signal));
  }

  async create({ after, actions, iceberg }: CommitContent): Promise<Ratified | undefined> {
    const definition = definitionOf(after, domainsIn(actions), inCommitTimestampOf(actions)!, iceberg);
    const reply = await this.#api.create("MANAGED", this.#staging!, definition);
    if (reply === undefined) return undefined;
    this.#staging = undefined;
    return { latest: 0, unpublished: [], allowed: [], iceberg };
  }

  async propose(
    commit: StagedCommit,
    content: CommitContent,
    onDoubt: () => void,
  ): Promise<Ratified | "taken" | "full"> {
    const purpose = `take version ${commit.version} of ${this.#api.name}`;
    let reply: Json;
    try {
      reply = await this.#api.update(this.#id, commitUpdates(commit, content), { purpose, onDoubt, isOnce: true });
    } catch (error) {
      if (hasStatus(error, 429)) return "full";
      // These say that the table is gone, in words of their own.
      if (
        hasStatus(error, 404) ||
        (hasCode(error, "CATALOG_FAILED") && error.serviceCode === "UpdateRequirementConflictException")
      )
        await this.ask(undefined);
      if (hasStatus(error, 409)) return "taken";
      throw error;
    }
    // It is ratified, even if the rest of the answer makes no sense.
    onDoubt();
    await this.#api.report(this.#id, content);
    return ratifiedOf(reply);
  }

  async notePublished(version: number, signal: Signal): Promise<Ratified> {
    const update = { action: "set-latest-backfilled-version", "latest-published-version": version };
    const purpose = `note that version ${version} of ${this.#api.name} is published`;
    return ratifiedOf(await this.#api.update(this.#id, [update], { purpose, signal }));
  }
}

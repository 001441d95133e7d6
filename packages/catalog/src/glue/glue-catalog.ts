import { checkOptions, hasCode, VarveError } from "@varve/base";
import { type CallOptions, openStore } from "@varve/storage";
import { REQUEST_OPTIONS } from "@varve/storage/requests";
import type { Catalog, CatalogEntry, Definition, Listed, NewEntry } from "../contract.ts";
import { formatName, parentParts, tableParts } from "../names.ts";
import {
  allPages,
  type Json,
  nameTaken,
  objectIn,
  optionalText,
  type Request,
  type Service,
  textIn,
} from "../service.ts";
import { GLUE_OPTIONS, type GlueSettings, signIn } from "./sign-in.ts";
import { formatOf, holdsColumns, locationOf, tableInput } from "./table-input.ts";

interface Target {
  readonly name: string;
  readonly DatabaseName: string;
  readonly Name: string;
}

/** Glue keeps names in lower case. */
function targetOf(name: string): Target {
  const [DatabaseName = "", Name = ""] = tableParts(name, "glue").map((part) => part.toLowerCase());
  return { name: formatName("glue", [DatabaseName, Name]), DatabaseName, Name };
}

function isRefusal(error: unknown, serviceCode: string): boolean {
  return hasCode(error, "CATALOG_FAILED") && error.serviceCode === serviceCode;
}

/** A client of the AWS Glue Data Catalog, which only says where tables are. Making one sends no request. */
export class GlueCatalog implements Catalog {
  readonly #service: Service;
  readonly #catalogId: string | undefined;

  constructor(settings: GlueSettings = {}) {
    checkOptions("GlueCatalog", settings, [...GLUE_OPTIONS, "env", ...REQUEST_OPTIONS]);
    this.#service = signIn(settings);
    this.#catalogId = settings.catalogId;
  }

  async find(name: string, { signal }: CallOptions = {}): Promise<CatalogEntry | undefined> {
    const target = targetOf(name);
    const table = await this.#get(target, signal);
    if (table === undefined) return undefined;
    const [format, location] = [formatOf(table), locationOf(table)];
    if (location === undefined || format === "ICEBERG" || format === "HUDI") {
      const what = [table.TableType, format].filter(optionalText).join(" ");
      const message = `${target.name} is not a stored Delta table: Glue calls it ${what}${location ? "" : ", with no location"}.`;
      throw new VarveError("UNSUPPORTED_FEATURE", message, { feature: what });
    }
    return { ...this.#entry(target, location), isDelta: format === "DELTA" };
  }

  async prepare(name: string, { location, signal }: Parameters<Catalog["prepare"]>[1] = {}): Promise<NewEntry> {
    const target = targetOf(name);
    const { DatabaseName, Name } = target;
    const reply = await this.#call(
      "GetDatabase",
      { Name: DatabaseName },
      { purpose: `find the database ${DatabaseName}`, signal },
    );
    const folder = optionalText(objectIn(reply.Database).LocationUri)?.replace(/\/+$/, "");
    if (location === undefined && folder === undefined) {
      const message = `The Glue database ${DatabaseName} has no location of its own, so ${target.name} needs one.`;
      throw new VarveError("INVALID_OPTION", message, { option: "location" });
    }
    const place = location ?? `${folder}/${encodeURIComponent(Name)}`;
    let registered = place;
    const register = async (url: string, { config }: Definition): Promise<void> => {
      registered = url;
      const body = { DatabaseName, TableInput: tableInput({ Name }, url, config) };
      await this.#call("CreateTable", body, { purpose: `create ${target.name}` }).catch(async (error: unknown) => {
        if (!isRefusal(error, "AlreadyExistsException")) throw error;
        // After a lost answer, the table that has the name is this very one.
        if (locationOf((await this.#get(target, undefined)) ?? {}) !== url) throw nameTaken(target.name, error);
      });
    };
    return { ...this.#entry(target, place, () => registered), register };
  }

  async list(parent: string, { signal }: CallOptions = {}): Promise<Listed[]> {
    const parts = parentParts(parent, "glue").map((part) => part.toLowerCase());
    const [DatabaseName] = parts;
    const [action, field] = DatabaseName === undefined ? ["GetDatabases", "DatabaseList"] : ["GetTables", "TableList"];
    const page = (NextToken: string | undefined): Promise<Json> =>
      this.#call(action, { DatabaseName, NextToken }, { purpose: `list ${formatName("glue", parts)}`, signal });
    return (await allPages(page, field, "NextToken")).map((item) => ({
      name: formatName("glue", [...parts, textIn(item, "Name")]),
      kind: DatabaseName === undefined ? "schema" : "table",
      type: optionalText(item.TableType),
      format: formatOf(item),
      location: locationOf(item),
      description: optionalText(item.Description),
    }));
  }

  async drop(name: string, { signal }: CallOptions = {}): Promise<boolean> {
    const { DatabaseName, Name } = targetOf(name);
    const entry = await this.find(name, { signal });
    if (entry && !entry.isDelta) {
      const message = `Glue does not call ${entry.name} a Delta table, so it is left alone. Drop it in Glue.`;
      throw new VarveError("UNSUPPORTED_FEATURE", message, { feature: "other formats" });
    }
    // Once only: a repeat could drop a table that has taken the name since.
    if (entry)
      await this.#call("DeleteTable", { DatabaseName, Name }, { purpose: `drop ${entry.name}`, signal, isOnce: true });
    return entry !== undefined;
  }

  /** `registered` gives the location as Glue has it: a path on disk is registered as a URL. */
  #entry(target: Target, location: string, registered = (): string => location): CatalogEntry {
    return {
      name: target.name,
      location,
      isDelta: true,
      requiredProperties: new Map(),
      openStore: (settings) => openStore(location, settings),
      accessLog: (files) => files,
      update: async ({ config }) => {
        const old = await this.#get(target, undefined);
        if (old === undefined || formatOf(old) !== "DELTA" || !holdsColumns(old)) return;
        const place = (url: string | undefined): string | undefined => url?.replace(/^s3a:/, "s3:").replace(/\/+$/, "");
        // The name may have gone to another table since.
        if (place(locationOf(old)) !== place(registered())) return;
        const body = {
          DatabaseName: target.DatabaseName,
          TableInput: tableInput(old, registered(), config),
          VersionId: old.VersionId,
        };
        await this.#call("UpdateTable", body, { purpose: `update ${target.name}` });
      },
    };
  }

  async #get({ name, DatabaseName, Name }: Target, signal: AbortSignal | undefined): Promise<Json | undefined> {
    try {
      return objectIn(
        (await this.#call("GetTable", { DatabaseName, Name }, { purpose: `find ${name}`, signal })).Table,
      );
    } catch (error) {
      if (isRefusal(error, "EntityNotFoundException")) return undefined;
      throw error;
    }
  }

  #call(action: string, body: object, request: Omit<Request, "method" | "path">): Promise<Json> {
    const headers = { "content-type": "application/x-amz-json-1.1", "x-amz-target": `AWSGlue.${action}` };
    return this.#service.send({
      method: "POST",
      path: "/",
      headers,
      body: { CatalogId: this.#catalogId, ...body },
      ...request,
    });
  }
}

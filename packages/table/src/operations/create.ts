import { checkOptions, hasCode } from "@varve/base";
import { formatPath, isRecord, type Schema } from "@varve/columnar";
import { defineTable, replaceDefinition, type TableChange } from "@varve/delta-protocol";
import type { ExpressionInput } from "@varve/expressions";
import { tableExists } from "../commit/commit-loop.ts";
import { Draft } from "../commit/draft.ts";
import type { Handle, OpenHandle } from "../commit/handle.ts";
import {
  awaitsName,
  contextToCreate,
  type PlaceOptions,
  recordedName,
  registerName,
  withRequiredProperties,
} from "../commit/new-table.ts";
import { stageRows } from "../commit/stage-rows.ts";
import {
  COMMIT_OPTIONS,
  type CommitOptions,
  type CommitResult,
  type Created,
  finish,
  partitionParameter,
} from "../commit/transact.ts";
import { chooseKernels, createContext, TABLE_OPTIONS, type TableContext } from "../context.ts";
import { removeAllFiles } from "../edit/delete-rows.ts";
import type { TableState } from "../log/state.ts";
import { type ColumnName, resolveColumns } from "../scan/projection.ts";
import { flag, invalidOption, type TextMap, takeOptions, textMap } from "../support/options.ts";
import {
  type ColumnDefinition,
  checkDefinitions,
  checkPartitionBy,
  storedSql,
  withDefinitions,
} from "../write/definition.ts";
import { takeInput, type WriteInput } from "../write/input.ts";
import { typeHintsOf, WRITE_OPTIONS, type WriteOptions } from "../write/options.ts";
import { RowRules } from "../write/rules.ts";
import { requireSchema, shapeInput } from "../write/shaped-input.ts";

export interface CreateOptions extends PlaceOptions, WriteOptions, CommitOptions {
  /** Text such as `"id long not null, name string"`. By default, that of `data`. */
  readonly schema?: string | Schema | undefined;
  /** Rows for the table's first version. */
  readonly data?: WriteInput | undefined;
  readonly partitionBy?: readonly string[] | undefined;
  readonly clusterBy?: readonly ColumnName[] | undefined;
  readonly properties?: TextMap | undefined;
  /** Generated, default and identity columns, by name. */
  readonly columns?: Readonly<Record<string, ColumnDefinition>> | undefined;
  /** CHECK constraints, by name. */
  readonly constraints?: Readonly<Record<string, ExpressionInput>> | undefined;
  readonly name?: string | undefined;
  readonly description?: string | undefined;
  /** Opens a table that is already there, or that wins a race to be created, and leaves it as it is. */
  readonly ifNotExists?: boolean | undefined;
  /** Replaces the definition and the rows of a table that is already there, as its next version. */
  readonly replace?: boolean | undefined;
}

const DEFINITION_OPTIONS = [
  "location",
  "schema",
  "data",
  "partitionBy",
  "clusterBy",
  "properties",
  "columns",
  "constraints",
  "name",
  "description",
  "ifNotExists",
  "replace",
];
const CREATE_OPTIONS = [...new Set([...DEFINITION_OPTIONS, ...WRITE_OPTIONS, ...COMMIT_OPTIONS, ...TABLE_OPTIONS])];

function define(context: TableContext, schema: Schema, options: CreateOptions): TableChange {
  const { environment } = context;
  const { partitionBy = [], clusterBy = [], constraints = {}, name = recordedName(context), description } = options;
  checkPartitionBy(partitionBy);
  if (!isRecord(constraints)) throw invalidOption("constraints", "an object of conditions by name");
  for (const [option, text] of Object.entries({ name, description })) {
    if (text !== undefined && typeof text !== "string") throw invalidOption(option, "text");
  }
  const properties = withRequiredProperties(context, textMap("properties", options.properties));
  for (const [key, condition] of Object.entries(constraints))
    properties.set(`delta.constraints.${key}`, storedSql(condition, schema));
  const definition = {
    schema: withDefinitions(schema, options.columns),
    partitionBy,
    clusterBy: resolveColumns("clusterBy", schema, clusterBy),
    properties,
  };
  return defineTable({ ...definition, name, description, createdTime: environment.now() }, { newId: environment.uuid });
}

async function writeDefinition(
  handle: Handle,
  base: TableState | undefined,
  options: CreateOptions,
): Promise<CommitResult> {
  const { context } = handle.log;
  const input = await shapeInput(options.data ?? [], options.schema, options.signal, typeHintsOf(options));
  try {
    const fresh = define(context, requireSchema(input), options);
    const change = base ? replaceDefinition(base.config, fresh) : fresh;
    const draft = new Draft(context, base, change.config, options);
    draft.apply(change);
    checkDefinitions(draft.config, draft.bindOptions);
    // A rule that cannot be evaluated fails here, even if no row comes.
    new RowRules(draft);
    return await finish(handle, draft, options, async () => {
      if (base) await removeAllFiles(draft);
      const { metrics } = await stageRows(draft, input, options);
      const parameters = {
        description: options.description,
        partitionBy: partitionParameter(draft),
        clusterBy: JSON.stringify(draft.clusteringColumns.map(formatPath)),
        properties: JSON.stringify(Object.fromEntries(draft.config.metaData.configuration)),
      };
      const operation = `${options.replace ? "CREATE OR REPLACE" : "CREATE"} TABLE${options.data ? " AS SELECT" : ""}`;
      return { operation, parameters, metrics: options.data ? { ...metrics } : {} };
    });
  } finally {
    await input.close();
  }
}

export async function create(open: OpenHandle, location: string | URL, given: CreateOptions): Promise<Created> {
  checkOptions("createTable", given, CREATE_OPTIONS);
  const options = Object.assign(takeOptions(given), {
    data: given.data && takeInput(given.data, chooseKernels(given)),
  });
  const [ifNotExists, replace] = [flag("ifNotExists", options.ifNotExists), flag("replace", options.replace)];
  if (ifNotExists && replace) throw invalidOption("replace", "left out when ifNotExists is given");
  try {
    const handle = open(await contextToCreate(location, options));
    const { log } = handle;
    const { context } = log;
    const existing = await log.latestIfAny(options.signal);
    if (existing && !ifNotExists) {
      // Even with replace: the name may yet be refused, and by then the rows would be gone.
      if (awaitsName(context)) throw tableExists(context.location, "register it");
      if (!replace) throw tableExists(context.entry?.name ?? context.location);
    }
    const creation = existing && ifNotExists ? undefined : await writeDefinition(handle, existing, options);
    if (awaitsName(context)) await registerName(await log.latest(undefined));
    return { handle, ...(creation && { creation }) };
  } catch (error) {
    if (!ifNotExists || !hasCode(error, "TABLE_EXISTS")) throw error;
    // A rival has made it meanwhile. One that has yet to register it leaves only the refusal to report.
    const context = await createContext(location, options).catch((later) =>
      Promise.reject(hasCode(later, "TABLE_NOT_FOUND") ? error : later),
    );
    const handle = open(context);
    await handle.log.latest(options.signal);
    return { handle };
  }
}

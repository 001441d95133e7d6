import {
  checkOptions,
  findField,
  inferSchema,
  isBatch,
  isRecord,
  type JsonValue,
  parseSchema,
  type Schema,
  unknownColumn,
  VarveError,
} from "@varve/columnar";
import { FIELD_KEYS, type TableConfig, toDeltaSchema } from "@varve/delta-protocol";
import {
  type BindOptions,
  bindExpression,
  type ExpressionInput,
  formatExpression,
  toExpression,
} from "@varve/expressions";
import { flag, invalidOption, longOption } from "../support/options.ts";
import { bindRule } from "../write/checks.ts";
import { type IngestOptions, schemaOfChunk } from "../write/ingest.ts";
import { type Chunk, chunksOf, statedSchema, type WriteInput } from "../write/input.ts";

/** How a column gets its value when a row omits it. Each is Spark SQL. */
export interface ColumnDefinition {
  readonly generatedAs?: ExpressionInput | undefined;
  readonly default?: ExpressionInput | undefined;
  readonly identity?:
    | {
        readonly start?: number | bigint | undefined;
        readonly step?: number | bigint | undefined;
        readonly allowExplicitInsert?: boolean | undefined;
      }
    | undefined;
}

/** SQL as the log stores it: text as it was given, and a tree printed whole. */
export function storedSql(expression: ExpressionInput): string {
  const tree = toExpression(expression);
  return typeof expression === "string" ? expression : formatExpression(tree);
}

export function schemaOption(option: string, schema: string | Schema): Schema {
  if (typeof schema === "string") return parseSchema(schema);
  if (Array.isArray(schema?.fields)) return toDeltaSchema(schema);
  throw invalidOption(option, 'text such as "id long, name string", or a Schema');
}

export function checkPartitionBy(partitionBy: readonly string[] = []): void {
  if (!Array.isArray(partitionBy) || !partitionBy.every((column) => typeof column === "string"))
    throw invalidOption("partitionBy", "a list of column names");
}

function definitionMetadata(definition: ColumnDefinition): [string, JsonValue][] {
  checkOptions("A column's definition", definition, ["generatedAs", "default", "identity"]);
  const entries: [string, JsonValue][] = [];
  if (definition.generatedAs !== undefined) entries.push([FIELD_KEYS.generation, storedSql(definition.generatedAs)]);
  if (definition.default !== undefined) entries.push([FIELD_KEYS.default, storedSql(definition.default)]);
  if (definition.identity === undefined) return entries;
  checkOptions("identity", definition.identity, ["start", "step", "allowExplicitInsert"]);
  const { start = 1, step = 1, allowExplicitInsert } = definition.identity;
  return [
    ...entries,
    [FIELD_KEYS.identityStart, longOption("identity.start", start)],
    [FIELD_KEYS.identityStep, longOption("identity.step", step)],
    [FIELD_KEYS.identityExplicit, flag("identity.allowExplicitInsert", allowExplicitInsert)],
  ];
}

export function withDefinitions(schema: Schema, columns: Readonly<Record<string, ColumnDefinition>> = {}): Schema {
  if (!isRecord(columns)) throw invalidOption("columns", "an object of definitions by column name");
  const fields = [...schema.fields];
  for (const [name, definition] of Object.entries(columns)) {
    const position = findField(fields, name);
    const field = fields[position];
    if (field === undefined) throw unknownColumn([name], fields);
    fields[position] = { ...field, metadata: new Map([...(field.metadata ?? []), ...definitionMetadata(definition)]) };
  }
  return { fields };
}

/** Refuses a default that is not a constant, and a generated column that depends on another or on the clock. */
export function checkDefinitions(config: TableConfig, options: BindOptions): void {
  const typeOf = (column: string) => config.schema.fields[findField(config.schema.fields, column)]!.type;
  for (const { column, expression } of config.defaultColumns) {
    bindRule(`the default of ${column}`, () =>
      bindExpression(expression, { fields: [] }, { ...options, as: typeOf(column) }),
    );
  }
  const computed = [...config.generatedColumns, ...config.identityColumns].map(({ column }) => column);
  for (const { column, expression } of config.generatedColumns) {
    const bound = bindRule(`the generation of ${column}`, () =>
      bindExpression(expression, config.schema, { ...options, as: typeOf(column) }),
    );
    const readsClock = /"name":"(current_\w+|now|curdate|localtimestamp)"/.test(
      JSON.stringify(bound.expression, (_, value) => (typeof value === "bigint" ? 0 : value)),
    );
    if (readsClock || bound.columns.some(([name]) => computed.includes(name!))) {
      const message = `The generated column ${column} may depend only on columns that are not generated, and not on the clock.`;
      throw new VarveError("INVALID_SCHEMA", message, { column });
    }
  }
}

/** Input, with a schema for the table that will hold it. */
export interface ShapedInput extends Pick<IngestOptions, "ignoreEmpty"> {
  readonly schema: Schema | undefined;
  readonly chunks: AsyncGenerator<Chunk>;
  /** Whether the schema is that of the first rows alone, so that later ones may add to it. */
  readonly isProvisional: boolean;
  /** Releases the caller's source, should the chunks never be read. */
  close(): Promise<void>;
}

function withoutDeltaMetadata({ fields }: Schema): Schema {
  // A scan's schema says how its own table generates and maps columns, which a new table does not inherit.
  const isInherited = ([key]: [string, JsonValue]): boolean => !key.startsWith("delta.") && key !== FIELD_KEYS.default;
  return {
    fields: fields.map((field) => ({
      ...field,
      metadata: field.metadata && new Map([...field.metadata].filter(isInherited)),
    })),
  };
}

/** Finds the schema of input that comes with none given: what it states, or what its rows show. */
export async function shapeInput(
  data: WriteInput,
  given: string | Schema | undefined,
  signal: AbortSignal | undefined,
): Promise<ShapedInput> {
  const rest = chunksOf(data, signal);
  const known = { chunks: rest, isProvisional: false, close: async () => void (await rest.return(undefined)) };
  if (given !== undefined) return { ...known, schema: schemaOption("schema", given) };
  const stated = await statedSchema(data);
  if (stated) return { ...known, schema: withoutDeltaMetadata(stated) };
  if (Array.isArray(data) && data.length > 0 && data.every((item) => isRecord(item) && !isBatch(item))) {
    return { ...known, schema: inferSchema(data), ignoreEmpty: true };
  }
  const first = await rest.next();
  if (first.done) return { ...known, schema: undefined };
  async function* chunks(): AsyncGenerator<Chunk> {
    yield first.value;
    yield* rest;
  }
  try {
    return {
      ...known,
      schema: withoutDeltaMetadata(schemaOfChunk(first.value)),
      chunks: chunks(),
      isProvisional: "rows" in first.value,
    };
  } catch (error) {
    await known.close();
    throw error;
  }
}

export function requireSchema({ schema }: Pick<ShapedInput, "schema">): Schema {
  if (schema?.fields.length) return schema;
  throw new VarveError(
    "INVALID_SCHEMA",
    "The table needs a schema, and there is no data to take one from. Pass schema.",
  );
}

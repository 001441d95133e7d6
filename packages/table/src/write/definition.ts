import { checkOptions, VarveError } from "@varve/base";
import {
  type ColumnPath,
  fieldAt,
  findField,
  isRecord,
  type JsonValue,
  parseSchema,
  type Schema,
  unknownColumn,
} from "@varve/columnar";
import { FIELD_KEYS, type TableConfig, toDeltaSchema } from "@varve/delta-protocol";
import {
  type BindOptions,
  bindExpression,
  type ExpressionInput,
  formatExpression,
  parseStoredExpression,
  refuseQuotedNames,
  toExpression,
} from "@varve/expressions";
import { flag, invalidOption, longOption } from "../support/options.ts";
import { bindRule } from "./checks.ts";
import { readsClock, refuseMistakenText } from "./mistaken-text.ts";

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
export function storedSql(expression: ExpressionInput, schema: Schema): string {
  const tree = toExpression(expression);
  refuseQuotedNames(tree, schema);
  return typeof expression === "string" ? expression : formatExpression(tree);
}

/** The stored SQL of a column's default or generated value. */
export function storedValue(expression: ExpressionInput, path: ColumnPath, schema: Schema): string {
  const text = storedSql(expression, schema);
  const field = fieldAt(schema, path);
  if (field === undefined) throw unknownColumn(path, schema.fields);
  refuseMistakenText(toExpression(expression), field.type, path, (part) => bindExpression(part, schema));
  return text;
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

function definitionMetadata(definition: ColumnDefinition, column: string, schema: Schema): [string, JsonValue][] {
  checkOptions("A column's definition", definition, ["generatedAs", "default", "identity"]);
  const entries: [string, JsonValue][] = [];
  if (definition.generatedAs !== undefined)
    entries.push([FIELD_KEYS.generation, storedValue(definition.generatedAs, [column], schema)]);
  if (definition.default !== undefined)
    entries.push([FIELD_KEYS.default, storedValue(definition.default, [column], schema)]);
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
    fields[position] = {
      ...field,
      metadata: new Map([...(field.metadata ?? []), ...definitionMetadata(definition, field.name, schema)]),
    };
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
      bindExpression(parseStoredExpression(expression, config.schema), config.schema, {
        ...options,
        as: typeOf(column),
      }),
    );
    if (readsClock(bound.expression) || bound.isRandom || bound.columns.some(([name]) => computed.includes(name!))) {
      const message = `The generated column ${column} may depend only on columns that are not generated, and not on the clock or on chance.`;
      throw new VarveError("INVALID_SCHEMA", message, { column });
    }
  }
}

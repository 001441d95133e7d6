import type { DuckDBType } from "@duckdb/node-api";
import { VarveError } from "@varve/base";
import {
  childFields,
  type DataType,
  field,
  formatType,
  listOf,
  mapChildFields,
  mapOf,
  structOf,
} from "@varve/columnar";
import { quoteName, quoteText } from "../text/duckdb-dialect.ts";
import type { DuckDb } from "./load.ts";

/** The types that both sides lay out alike, by DuckDB's name. */
const SAME_LAYOUT = {
  SQLNULL: { kind: "null" },
  BOOLEAN: { kind: "boolean" },
  TINYINT: { kind: "int8" },
  SMALLINT: { kind: "int16" },
  INTEGER: { kind: "int32" },
  BIGINT: { kind: "int64" },
  UTINYINT: { kind: "uint8" },
  USMALLINT: { kind: "uint16" },
  UINTEGER: { kind: "uint32" },
  UBIGINT: { kind: "uint64" },
  FLOAT: { kind: "float32" },
  DOUBLE: { kind: "float64" },
  VARCHAR: { kind: "string" },
  BLOB: { kind: "binary" },
  DATE: { kind: "date" },
  TIME: { kind: "time", unit: "micro" },
  TIME_NS: { kind: "time", unit: "nano" },
  TIMESTAMP_MS: { kind: "timestamp", unit: "milli", utc: false },
  TIMESTAMP: { kind: "timestamp", unit: "micro", utc: false },
  TIMESTAMP_NS: { kind: "timestamp", unit: "nano", utc: false },
  TIMESTAMP_TZ: { kind: "timestamp", unit: "micro", utc: true },
  TIMESTAMP_TZ_NS: { kind: "timestamp", unit: "nano", utc: true },
} as const satisfies Record<string, DataType>;

/** What a column is converted to, without loss, when DuckDB has no type of its layout. */
export function fedType(type: DataType): DataType {
  switch (type.kind) {
    case "float16":
      return { kind: "float32" };
    case "uuid":
      return { kind: "string" };
    case "fixedBinary":
      return { kind: "binary" };
    case "time":
    case "timestamp":
      return type.unit === "milli" ? { ...type, unit: "micro" } : type;
    default:
      return type;
  }
}

/** The type under which a column is handed over. A variant goes as its bytes, which `inboundSql` then decodes. */
export function duckTypeOf(duckdb: DuckDb, given: DataType): DuckDBType {
  const { api } = duckdb;
  const type = fedType(given);
  const children = childFields(type).map((child) => [child.name, duckTypeOf(duckdb, child.type)] as const);
  if (type.kind === "list") return api.LIST(children[0]![1]);
  if (type.kind === "map") return api.MAP(children[0]![1], children[1]![1]);
  if (type.kind === "variant") return api.BLOB;
  if (type.kind === "struct") {
    return new api.DuckDBStructType(
      children.map(([name]) => name),
      children.map(([, child]) => child),
    );
  }
  if (type.kind === "decimal" && type.precision <= 38) return api.DECIMAL(type.precision, type.scale);
  if (type.kind === "dayTimeInterval" || type.kind === "yearMonthInterval") return api.INTERVAL;
  if (type.kind === "timestamp" && type.utc) return type.unit === "nano" ? api.TIMESTAMPTZ_NS : api.TIMESTAMPTZ;
  const name = Object.entries(SAME_LAYOUT).find(([, same]) => formatType(same) === formatType(type))?.[0];
  if (name) return api[name as Exclude<keyof typeof SAME_LAYOUT, `TIMESTAMP_TZ${string}`>];
  const feature = formatType(type);
  throw new VarveError("UNSUPPORTED_FEATURE", `DuckDB has no type that holds ${feature}. Read it with a scan.`, {
    feature,
  });
}

/** Turns SQL for a value into SQL for its conversion. `depth` keeps the names in nested lambdas apart. */
type Rewrite = (value: string, depth: number) => string;

function rewriteList(element: Rewrite | undefined): Rewrite | undefined {
  return (
    element && ((value, depth) => `list_transform(${value}, lambda v${depth}: ${element(`v${depth}`, depth + 1)})`)
  );
}

function rewriteStruct(names: readonly string[], children: readonly (Rewrite | undefined)[]): Rewrite | undefined {
  if (!children.some(Boolean)) return undefined;
  return (value, depth) => {
    const members = names.map((name, index) => {
      const member = `struct_extract_at(${value}, ${index + 1})`;
      return `${quoteText(name)}: ${children[index]?.(member, depth) ?? member}`;
    });
    return `CASE WHEN ${value} IS NOT NULL THEN {${members.join(", ")}} END`;
  };
}

function rewriteMap(children: readonly (Rewrite | undefined)[]): Rewrite | undefined {
  const entries = rewriteList(rewriteStruct(["key", "value"], children));
  return entries && ((value, depth) => `map_from_entries(${entries(`map_entries(${value})`, depth)})`);
}

function inbound(type: DataType): Rewrite | undefined {
  if (type.kind === "variant") return (value) => `variant_bytes_to_variant(${value})`;
  const fields = childFields(type);
  const children = fields.map((child) => inbound(child.type));
  if (type.kind === "list") return rewriteList(children[0]);
  if (type.kind === "map") return rewriteMap(children);
  return rewriteStruct(
    fields.map(({ name }) => name),
    children,
  );
}

/** SQL that turns a column as it was handed over into the one that queries see. */
export function inboundSql(column: string, type: DataType): string {
  return inbound(type)?.(quoteName(column), 0) ?? quoteName(column);
}

export interface Outbound {
  readonly type: DataType;
  /** Brings the value into that type's layout, where it is not there already. */
  readonly rewrite?: Rewrite | undefined;
}

/** The type that holds a result column without loss. What has no counterpart comes as DuckDB's text for it. */
export function outbound(duckdb: DuckDb, type: DuckDBType): Outbound {
  const Id = duckdb.api.DuckDBTypeId;
  const cast = (to: DataType, name: string): Outbound => ({
    type: to,
    rewrite: (value) => `CAST(${value} AS ${name})`,
  });
  switch (type.typeId) {
    case Id.DECIMAL:
      return { type: { kind: "decimal", precision: type.width, scale: type.scale } };
    case Id.HUGEINT:
    case Id.UHUGEINT:
      return cast({ kind: "decimal", precision: 38, scale: 0 }, "DECIMAL(38, 0)");
    case Id.TIMESTAMP_S:
      return cast(SAME_LAYOUT.TIMESTAMP, "TIMESTAMP");
    case Id.VARIANT:
      return {
        type: { kind: "variant" },
        rewrite: (value) => `CASE WHEN ${value} IS NOT NULL THEN variant_to_parquet_variant(${value}) END`,
      };
    case Id.LIST:
    case Id.ARRAY: {
      const element = outbound(duckdb, type.valueType);
      const rewrite = element.rewrite ?? (type.typeId === Id.ARRAY ? (value: string) => value : undefined);
      return { type: listOf(element.type), rewrite: rewriteList(rewrite) };
    }
    case Id.MAP: {
      const [key, value] = [outbound(duckdb, type.keyType), outbound(duckdb, type.valueType)];
      return { type: mapOf(key.type, value.type), rewrite: rewriteMap([key.rewrite, value.rewrite]) };
    }
    case Id.STRUCT: {
      const names = type.entryNames.map((name, index) => name || `col${index + 1}`);
      const children = type.entryTypes.map((child) => outbound(duckdb, child));
      return {
        type: structOf(children.map((child, index) => field(names[index]!, child.type))),
        rewrite: rewriteStruct(
          names,
          children.map((child) => child.rewrite),
        ),
      };
    }
    default: {
      const same: DataType | undefined = SAME_LAYOUT[Id[type.typeId] as keyof typeof SAME_LAYOUT];
      return same ? { type: same } : cast(SAME_LAYOUT.VARCHAR, "VARCHAR");
    }
  }
}

/** A result's type as DuckDB sees it after `outbound`, which has made each variant a struct of bytes. */
export function storedAs(type: DataType): DataType {
  if (type.kind === "variant") return structOf(childFields(type));
  return mapChildFields(type, (child) => ({ ...child, type: storedAs(child.type) }));
}

/** DuckDB keeps a decimal in the smallest integer that holds its precision. */
export function decimalWidth(precision: number): number {
  return precision <= 4 ? 2 : precision <= 9 ? 4 : precision <= 18 ? 8 : 16;
}

/** A string is 16 bytes: its length, then either its text or a four-byte prefix and a pointer. */
export const STRING_BYTES = 16;
export const INLINE_LENGTH = 12;

import {
  type ColumnPath,
  childFields,
  type Field,
  formatPath,
  isJsonObject,
  parseJson,
  type Schema,
} from "@varve/columnar";
import { flag, long, optional, text } from "../actions/fields.ts";
import { corruptLog } from "../errors.ts";
import { spellingOf } from "../schema/json.ts";
import { FIELD_KEYS } from "../schema/keys.ts";
import { allFields } from "../schema/walk.ts";

export const CONSTRAINT_PREFIX = "delta.constraints.";

/** A CHECK constraint or an invariant: Spark SQL that must be TRUE for every row. */
export interface Constraint {
  readonly name: string;
  readonly expression: string;
}

/** The Spark SQL that generates a column, or gives its default. */
export interface ColumnFormula {
  readonly column: string;
  readonly expression: string;
}

export interface IdentityColumn {
  readonly column: string;
  readonly start: bigint;
  readonly step: bigint;
  readonly highWaterMark: bigint | undefined;
  readonly allowExplicitInsert: boolean;
}

/** The most code points that a string may hold. */
export interface LengthLimit {
  /** Steps into a list or a map are named "element", "key" and "value". */
  readonly path: ColumnPath;
  readonly kind: "char" | "varchar";
  readonly length: number;
}

export function constraintsOf(configuration: ReadonlyMap<string, string>): Constraint[] {
  return [...configuration]
    .filter(([key]) => key.toLowerCase().startsWith(CONSTRAINT_PREFIX))
    .map(([key, expression]) => ({ name: key.slice(CONSTRAINT_PREFIX.length), expression }));
}

export function invariantsOf(schema: Schema): Constraint[] {
  return allFields(schema).flatMap(({ field, path }) => {
    const stored = field.metadata?.get(FIELD_KEYS.invariant);
    if (stored === undefined) return [];
    const name = formatPath(path);
    try {
      const rule = typeof stored === "string" ? parseJson(stored) : stored;
      const inner = isJsonObject(rule) ? rule.expression : undefined;
      return [{ name, expression: text(inner && isJsonObject(inner) ? inner.expression : undefined, "expression") }];
    } catch (cause) {
      throw corruptLog(`the invariant of column ${name} cannot be read`, { column: name, cause });
    }
  });
}

export function columnFormulas(schema: Schema, key: string): ColumnFormula[] {
  return schema.fields.flatMap(({ name, metadata }) => {
    const expression = optional(text, metadata?.get(key), `${key} of ${name}`);
    return expression === undefined ? [] : [{ column: name, expression }];
  });
}

export function identityColumnsOf(schema: Schema): IdentityColumn[] {
  return schema.fields.flatMap(({ name, metadata }) => {
    if (!metadata?.has(FIELD_KEYS.identityStart) && !metadata?.has(FIELD_KEYS.identityStep)) return [];
    return {
      column: name,
      start: long(metadata.get(FIELD_KEYS.identityStart), `the identity start of ${name}`),
      step: long(metadata.get(FIELD_KEYS.identityStep), `the identity step of ${name}`),
      highWaterMark: optional(long, metadata.get(FIELD_KEYS.identityMark), `the identity mark of ${name}`),
      allowExplicitInsert:
        optional(flag, metadata.get(FIELD_KEYS.identityExplicit), `the identity of ${name}`) ?? false,
    };
  });
}

/** Splits the inside of `map<...>` or `struct<...>` at its own commas. */
function splitTypes(inside: string): string[] {
  const parts = [""];
  let depth = 0;
  for (const token of inside.match(/`[^`]*`|[^`]/g) ?? []) {
    if (token === "<" || token === "(") depth++;
    if (token === ">" || token === ")") depth--;
    if (token === "," && depth === 0) parts.push("");
    else parts[parts.length - 1] += token;
  }
  return parts;
}

/** Walks Spark's text for a type, such as `array<varchar(3)>`, beside the field that it describes. */
function limitsIn(typeText: string, field: Field, path: ColumnPath): LengthLimit[] {
  const limit = /^\s*(char|varchar)\(\s*(\d+)\s*\)/i.exec(typeText);
  if (limit !== null && field.type.kind === "string") {
    return [{ path, kind: limit[1]!.length === 4 ? "char" : "varchar", length: Number(limit[2]) }];
  }
  if (!/char\(/i.test(typeText)) return [];
  const parts = splitTypes(/<(.*)>/s.exec(typeText)?.[1] ?? "");
  const children = childFields(field.type);
  if (parts.length !== children.length) {
    throw corruptLog(`column ${formatPath(path)} does not match its declared type ${typeText}`);
  }
  return children.flatMap((child, index) => {
    const part =
      field.type.kind === "struct" ? parts[index]!.replace(/^\s*(?:(?:`[^`]*`)+|[^:]*):/, "") : parts[index]!;
    return limitsIn(part, child, [...path, child.name]);
  });
}

export function lengthLimitsOf(schema: Schema): LengthLimit[] {
  return allFields(schema).flatMap(({ field, path }) => {
    const declared = field.metadata?.get(FIELD_KEYS.charType) ?? spellingOf(field.type);
    return typeof declared === "string" ? limitsIn(declared, field, path) : [];
  });
}

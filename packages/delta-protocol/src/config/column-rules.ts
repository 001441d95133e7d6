import { formatPath, isJsonObject, type LengthLimit, lengthLimits, parseJson, type Schema } from "@varve/columnar";
import { flag, long, optional, text } from "../actions/fields.ts";
import { corruptLog } from "../errors.ts";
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

export type { LengthLimit };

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

export function lengthLimitsOf(schema: Schema): LengthLimit[] {
  return schema.fields.flatMap(lengthLimits);
}

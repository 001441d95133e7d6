/** The type codes of Thrift's compact protocol. */
export const WIRE = {
  true: 1,
  false: 2,
  i8: 3,
  i16: 4,
  i32: 5,
  i64: 6,
  double: 7,
  binary: 8,
  list: 9,
  set: 10,
  map: 11,
  struct: 12,
  uuid: 13,
} as const;

/** How one value is stored. `T` is what it is in memory. */
export type ThriftType<T = unknown> = { readonly wire: number; readonly value?: T } & (
  | { readonly kind: "bool" | "i8" | "integer" | "binary" | "string" }
  | { readonly kind: "enum"; readonly names: readonly (string | undefined)[] }
  | { readonly kind: "list"; readonly element: ThriftType }
  | {
      readonly kind: "struct";
      readonly name: string;
      /** In order of id. */
      readonly fields: readonly ThriftField[];
      readonly byId: readonly (ThriftField | undefined)[];
    }
);

export interface ThriftField {
  readonly id: number;
  readonly key: string;
  readonly type: ThriftType;
  readonly required: boolean;
}

export const bool: ThriftType<boolean> = { kind: "bool", wire: WIRE.true };
export const i8: ThriftType<number> = { kind: "i8", wire: WIRE.i8 };
export const i16: ThriftType<number> = { kind: "integer", wire: WIRE.i16 };
export const i32: ThriftType<number> = { kind: "integer", wire: WIRE.i32 };
/** Parquet's 64-bit fields are sizes and counts, which a double holds exactly in any real file. */
export const i64: ThriftType<number> = { kind: "integer", wire: WIRE.i64 };
export const binary: ThriftType<Uint8Array> = { kind: "binary", wire: WIRE.binary };
export const string: ThriftType<string> = { kind: "string", wire: WIRE.binary };

/** A number that has no name here reads as "UNRECOGNIZED", and cannot be written. */
export function enumOf<T extends string>(names: readonly (T | undefined)[]): ThriftType<T | "UNRECOGNIZED"> {
  return { kind: "enum", wire: WIRE.i32, names };
}

export function list<T>(element: ThriftType<T>): ThriftType<readonly T[]> {
  return { kind: "list", wire: WIRE.list, element };
}

type FieldSpecs<T> = {
  readonly [K in keyof T]-?: undefined extends T[K]
    ? readonly [id: number, type: ThriftType<NonNullable<T[K]>>]
    : readonly [id: number, type: ThriftType<T[K]>, required: "required"];
};

/** A struct or a union. The compiler holds the table to the interface. */
export function struct<T>(name: string, specs: FieldSpecs<T>): ThriftType<T> {
  const entries = Object.entries<readonly [number, ThriftType, "required"?]>(specs);
  const fields = entries.map(([key, [id, type, required]]) => ({ id, key, type, required: required !== undefined }));
  fields.sort((a, b) => a.id - b.id);
  const byId: (ThriftField | undefined)[] = [];
  for (const field of fields) byId[field.id] = field;
  return { kind: "struct", wire: WIRE.struct, name, fields, byId };
}

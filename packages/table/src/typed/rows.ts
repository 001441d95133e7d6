// The types of rows, as a scan gives them and as a write takes them.
import type { ArrowTable } from "@varve/base";
import type { Batch, Convert, Row } from "@varve/columnar";
import type { AnyIterable } from "../support/streams.ts";
import type { Columns, ColumnsOf, ListOf, MapOf, Slot, StructOf } from "./schema-text.ts";

type Int = "byte" | "tinyint" | "short" | "smallint" | "int" | "integer" | "interval year";
type Long = "long" | "bigint" | "interval day";
type Float = "float" | "real" | "double";
type Decimal = "decimal" | "dec" | "numeric";
type Text = "string" | "varchar" | "char";
type Instant = "timestamp" | "timestamp_ltz";
type NonFinite = "NaN" | "Infinity" | "-Infinity";

/** For each simple type, its values in each form of `convert`, and what a write takes. */
type Forms<Exact, Json = Exact, Loose = Exact, Taken = Exact> = {
  exact: Exact;
  json: Json;
  loose: Loose;
  taken: Taken;
};

type FormsOf<Type> = Type extends Int
  ? Forms<number, number, number, number | bigint>
  : Type extends Long
    ? Forms<bigint, string, number, bigint | number | string>
    : Type extends Text | "date" | "timestamp_ntz"
      ? Forms<string>
      : Type extends Float
        ? Forms<number, number | NonFinite, number, number | bigint | NonFinite>
        : Type extends Decimal
          ? Forms<string, string, number, string | number | bigint>
          : Type extends Instant
            ? Forms<string, string, Date, string | Date>
            : Type extends "boolean" | "bool"
              ? Forms<boolean>
              : Type extends "binary"
                ? Forms<Uint8Array, string>
                : Type extends "void"
                  ? Forms<null>
                  : Forms<unknown>;

type Given<Type, Form extends Convert> =
  Type extends ListOf<infer Element>
    ? (Given<Element, Form> | null)[]
    : Type extends MapOf<infer Key, infer Value>
      ? Form extends "json"
        ? Key extends Text
          ? Record<string, Given<Value, Form> | null>
          : [Given<Key, Form>, Given<Value, Form> | null][]
        : Map<Given<Key, Form>, Given<Value, Form> | null>
      : Type extends StructOf<infer Fields extends Columns>
        ? GivenRow<Fields, Form>
        : FormsOf<Type>[Form];

type GivenSlot<Found extends Slot, Form extends Convert> =
  Given<Found["type"], Form> | (Found["nullable"] extends false ? never : null);

// The `& {}` has editors show the fields, and not this name.
type GivenRow<Known extends Columns, Form extends Convert> = {
  -readonly [Name in keyof Known]: GivenSlot<Known[Name], Form>;
} & {};

type Absent = null | undefined;

type Taken<Type> =
  Type extends ListOf<infer Element>
    ? readonly (Taken<Element> | Absent)[] | ArrayBufferView
    : Type extends MapOf<infer Key, infer Value>
      ?
          | ReadonlyMap<Taken<Key>, Taken<Value> | Absent>
          | { readonly [key: string]: Taken<Value> | Absent }
          // A list of pairs is seldom typed as one.
          | readonly (readonly (Taken<Key> | Taken<Value> | Absent)[])[]
      : Type extends StructOf<infer Fields extends Columns>
        ? TakenRow<Fields>
        : FormsOf<Type>["taken"];

type IsRequired<Found> = Found extends { readonly nullable: false; readonly isFilled?: never } ? true : false;

type TakenRow<Known extends Columns> = {
  readonly [Name in keyof Known as IsRequired<Known[Name]> extends true ? Name : never]: NonNullable<
    Taken<Known[Name]["type"]>
  >;
} & {
  readonly [Name in keyof Known as IsRequired<Known[Name]> extends true ? never : Name]?:
    | Taken<Known[Name]["type"]>
    | Absent;
};

type IsKnown<Known> = string extends keyof Known ? false : true;

/** The columns, of which the table fills in those named where a row leaves them out. */
export type WithFilled<Known extends Columns, Filled> = [Filled] extends [never]
  ? Known
  : IsKnown<Known> extends true
    ? { readonly [Name in keyof Known]: Name extends Filled ? Known[Name] & { readonly isFilled: true } : Known[Name] }
    : Known;

/** A scan's row. A list of columns that are not all plain names of the table's gives an untyped one. */
export type ScanRow<Known extends Columns, Names = never, Form extends Convert = "exact", RowIds = false> = [
  IsKnown<Known>,
  RowIds,
] extends [true, false]
  ? [Names] extends [never]
    ? GivenRow<Known, Form>
    : [Names] extends [readonly (infer Name extends keyof Known)[]]
      ? number extends Names["length"]
        ? Partial<GivenRow<Pick<Known, Name>, Form>>
        : GivenRow<Pick<Known, Name>, Form>
      : Row
  : Row;

/** A row as a scan gives it, such as `RowOf<"id long not null, city string">`. */
export type RowOf<Text extends string, Form extends Convert = "exact"> = ScanRow<ColumnsOf<Text>, never, Form>;

/** A row as a write takes it. */
export type InputOf<Text extends string> = EventOf<ColumnsOf<Text>>;

export type EventOf<Known extends Columns> = IsKnown<Known> extends true ? TakenRow<Known> : object;

/**
 * What an item of a write must be. Batches, and rows whose own type says nothing, are checked when they are written. So
 * are names that the text lacks, since the table may have gained them.
 */
export type CheckedItem<Item, Known extends Columns> =
  IsKnown<Known> extends false
    ? unknown
    : Item extends Batch | ArrowTable
      ? Item
      : Item extends readonly (infer Inner)[]
        ? readonly CheckedItem<Inner, Known>[]
        : [keyof Item] extends [never]
          ? Item
          : string extends keyof Item
            ? Item
            : TakenRow<Known> & object;

/** Unknown if the data suits the columns; otherwise what it should have been, for the compiler to compare it with. */
export type CheckedInput<Data, Known extends Columns> = [Data] extends [AnyIterable<infer Item>]
  ? [Data] extends [ArrowTable]
    ? unknown
    : [Item] extends [CheckedItem<Item, Known>]
      ? unknown
      : Data extends readonly unknown[]
        ? readonly CheckedItem<Item, Known>[]
        : AnyIterable<CheckedItem<Item, Known>>
  : unknown;

// Reads schema text in the type system. Text that it cannot read gives untyped columns, and never a wrong type.

/** A column or a field. `type` is the first word of a simple type, or one of the three shapes below. */
export interface Slot {
  readonly type: unknown;
  readonly nullable: boolean;
}

/** What is known of a table's columns, by name. */
export type Columns = { readonly [name: string]: Slot };

export interface ListOf<Element> {
  readonly list: Element;
}

export interface MapOf<Key, Value> {
  readonly key: Key;
  readonly value: Value;
}

export interface StructOf<Fields> {
  readonly struct: Fields;
}

type Space = " " | "\n" | "\t" | "\r";
type Mark = "," | "<" | ">" | ":" | "(" | ")";
type Quote = "'" | '"' | "`";
type Failed = "failed";

type Trim<Text> = Text extends `${Space}${infer Rest}` ? Trim<Rest> : Text;

type Word<Text, Found extends string = ""> = Text extends `${infer First}${infer Rest}`
  ? First extends Space | Mark | Quote
    ? [Found, Text]
    : Word<Rest, `${Found}${First}`>
  : [Found, ""];

/** The next word in lower case, and what follows it. */
type Keyword<Text> =
  Word<Trim<Text>> extends [infer Found extends string, infer Rest] ? [Lowercase<Found>, Trim<Rest>] : never;

/** A doubled backtick stands for one. */
type QuotedName<Text, Found extends string = ""> = Text extends `${infer Part}\`${infer Rest}`
  ? Rest extends `\`${infer More}`
    ? QuotedName<More, `${Found}${Part}\``>
    : [`${Found}${Part}`, Rest]
  : Failed;

type Name<Text> = Text extends `\`${infer Rest}` ? QuotedName<Rest> : Word<Text>;

type AfterStrings<Text> = Text extends `${infer Opening extends "'" | '"'}${infer Rest}`
  ? Rest extends `${infer Inside}${Opening}${infer After}`
    ? Inside extends `${string}\\`
      ? Failed
      : AfterStrings<Trim<After>>
    : Failed
  : Text;

type Closed<Type, Text> = Trim<Text> extends `>${infer Rest}` ? [Type, Trim<Rest>] : Failed;

type Interval<Text> =
  Keyword<Text> extends [infer From extends "year" | "day", infer Rest]
    ? [`interval ${From}`, Keyword<Keyword<Rest>[1]>[1]]
    : Failed;

type Nested<Kind, Text> = Kind extends "struct"
  ? Fields<Text> extends [infer Found, infer Rest]
    ? Closed<StructOf<ByName<Found>>, Rest>
    : Failed
  : Type<Text> extends [infer First, infer Rest]
    ? Kind extends "array"
      ? Closed<ListOf<First>, Rest>
      : Rest extends `,${infer More}`
        ? Type<More> extends [infer Second, infer After]
          ? Closed<MapOf<First, Second>, After>
          : Failed
        : Failed
    : Failed;

/** A type, and the text after it. */
type Type<Text> =
  Keyword<Text> extends [infer Kind, infer Rest]
    ? Rest extends `<${infer Inside}`
      ? Nested<Kind, Inside>
      : Rest extends `(${string})${infer After}`
        ? [Kind, Trim<After>]
        : Kind extends "interval"
          ? Interval<Rest>
          : [Kind, Rest]
    : never;

/** Whether the field may be null, and the text after its NOT NULL and its comment. */
type Options<Text, Nullable = true> =
  Keyword<Text> extends ["not", infer Rest]
    ? Options<Keyword<Rest>[1], false>
    : Keyword<Text> extends ["comment", infer Rest]
      ? [Nullable, AfterStrings<Rest>]
      : [Nullable, Text];

type Field<Text> =
  Name<Trim<Text>> extends [infer Called, infer Rest]
    ? Type<Trim<Rest> extends `:${infer After}` ? After : Rest> extends [infer Found, infer More]
      ? Options<More> extends [infer Nullable, infer After]
        ? [[Called, { readonly type: Found; readonly nullable: Nullable }], After]
        : Failed
      : Failed
    : Failed;

/** It recurs once for each field, as its last step, which the compiler does in a loop. */
type Fields<Text, Found = never> =
  Field<Text> extends [infer Entry, infer Rest]
    ? Rest extends `,${infer More}`
      ? Fields<More, Found | Entry>
      : [Found | Entry, Rest]
    : Failed;

type ByName<Entries> = { readonly [Entry in Extract<Entries, [string, unknown]> as Entry[0]]: Entry[1] };

/** The columns that schema text gives, such as `ColumnsOf<"id long not null, city string">`. */
export type ColumnsOf<Text> = Text extends string
  ? string extends Text
    ? Columns
    : Text extends `${string}${"--" | "/*"}${string}`
      ? Columns
      : Fields<Text> extends [infer Found, ""]
        ? ByName<Found> extends infer Named extends Columns
          ? string extends keyof Named
            ? Columns
            : Named
          : Columns
        : Columns
  : Columns;

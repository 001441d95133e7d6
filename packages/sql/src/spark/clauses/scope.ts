import { VarveError } from "@varve/base";
import {
  type ColumnPath,
  childFields,
  type DataType,
  field,
  findField,
  formatPath,
  unknownColumn,
} from "@varve/columnar";
import type { Expression } from "@varve/expressions";
import type { Mention } from "../../text/table-names.ts";
import type { NamedQuery, Query, Star } from "../syntax/tree.ts";
import type { Terms, Value } from "../values/terms.ts";
import type { Selection, TableUse } from "./table-use.ts";

/** A column that names can reach. */
export interface Named {
  readonly name: string;
  readonly qualifier?: string | undefined;
  /** An expression over leaves. */
  readonly value: Expression;
  /** A column that USING has merged with another is reached only with its qualifier. */
  readonly isHidden?: boolean;
}

/** A query as DuckDB's SQL. The `sql` of each column is its name there. */
export interface Translated {
  readonly sql: string;
  readonly columns: readonly (Value & { readonly name: string })[];
  readonly selection?: Selection | undefined;
}

/** What can stand after FROM. */
export interface Relation {
  readonly sql: string;
  readonly columns: readonly Named[];
  /** The tables whose rows reach a condition on it as they are. */
  readonly tables: readonly TableUse[];
}

/** What all the parts of one statement share. */
export interface Translation {
  readonly terms: Terms;
  readonly named: Map<NamedQuery, Translated>;
  use(mention: Mention): TableUse;
  query(query: Query, outer: Scope | undefined): Translated;
}

export const sameName = (a: string | undefined, b: string | undefined): boolean =>
  a?.toLowerCase() === b?.toLowerCase();

export function invalidQuery(message: string): VarveError {
  return new VarveError("INVALID_EXPRESSION", message);
}

export function only(columns: readonly Named[], name: string): Named | undefined {
  const [first, ...others] = columns.filter((column) => sameName(column.name, name));
  const other = others.find(({ value }) => value !== first!.value);
  if (other === undefined) return first;
  const choices = [first!, other].map(({ qualifier }) => formatPath(qualifier ? [qualifier, name] : [name]));
  const advice = choices[0] === choices[1] ? "Give one of them another name" : `Write ${choices.join(" or ")}`;
  throw new VarveError("AMBIGUOUS_COLUMN", `The column "${name}" is ambiguous. ${advice}.`, { column: name });
}

/** The columns that an expression can name. */
export class Scope {
  readonly translation: Translation;
  readonly columns: readonly Named[];
  readonly outer: Scope | undefined;
  /** The columns that were found in the scopes around this one. */
  readonly uses: Expression[] = [];

  constructor(translation: Translation, columns: readonly Named[], outer: Scope | undefined) {
    this.translation = translation;
    this.columns = columns;
    this.outer = outer;
  }

  get visible(): Named[] {
    return this.columns.filter(({ isHidden }) => !isHidden);
  }

  /** Looks in this scope alone. As in Spark, a table's name wins over a struct's. */
  findOwn(path: ColumnPath): Expression | undefined {
    const [first, second] = path as [string, string?];
    const qualified =
      second === undefined
        ? undefined
        : only(
            this.columns.filter(({ qualifier }) => sameName(qualifier, first)),
            second,
          );
    const column = qualified ?? only(this.visible, first);
    return column && this.member(column.value, path, qualified ? 2 : 1);
  }

  findOuter(path: ColumnPath): Expression | undefined {
    const found = this.outer?.findOwn(path) ?? this.outer?.findOuter(path);
    if (found) this.uses.push(found);
    return found;
  }

  unknown(path: ColumnPath): VarveError {
    const isQualified = path.length > 1 && this.columns.some(({ qualifier }) => sameName(qualifier, path[0]));
    return unknownColumn(
      path.slice(0, isQualified ? 2 : 1),
      this.visible.map(({ name }) => field(name, { kind: "null" })),
    );
  }

  /** What the names of a path, from the `start`th on, lead to inside a value. */
  member(value: Expression, path: ColumnPath, start: number): Expression {
    let found = value;
    for (let depth = start; depth < path.length; depth++) {
      const type = this.translation.terms.typeOf(found);
      const inner: DataType = type.kind === "list" ? type.element.type : type;
      const child =
        inner.kind === "struct" ? inner.fields[findField(inner.fields, path[depth]!)] : { name: path[depth]! };
      if (child === undefined) throw unknownColumn(path.slice(0, depth + 1), childFields(inner));
      found =
        found.kind === "column"
          ? { kind: "column", path: [...found.path, child.name] }
          : { kind: "call", name: "[]", args: [found, { kind: "literal", value: child.name }] };
    }
    return found;
  }

  expand({ prefix, except }: Star): Named[] {
    const columns = this.#under(prefix);
    const dropped = except.map((path) => {
      const value = new Scope(this.translation, columns, undefined).findOwn(path);
      const column = columns.find((candidate) => candidate.value === value);
      if (column) return column;
      throw value
        ? invalidQuery(`EXCEPT takes whole columns, and ${formatPath(path)} is a field.`)
        : this.unknown(path);
    });
    return columns.filter((column) => !dropped.includes(column));
  }

  #under(prefix: readonly string[]): Named[] {
    if (prefix.length === 0) return this.visible;
    const ofTable = this.columns.filter(({ qualifier }) => prefix.length === 1 && sameName(qualifier, prefix[0]));
    if (ofTable.length > 0) return ofTable.map((column) => ({ ...column, isHidden: false }));
    const struct = this.findOwn(prefix);
    if (struct === undefined) throw this.unknown(prefix);
    const type = this.translation.terms.typeOf(struct);
    if (type.kind !== "struct") throw invalidQuery(`${formatPath(prefix)}.* needs a table or a struct.`);
    return type.fields.map(({ name }) => ({ name, value: this.member(struct, [name], 0) }));
  }
}

/** A query's columns, for the query around it. `sql` may name it instead. */
export function relationOf({ terms }: Translation, { sql, columns }: Translated, source = `(${sql})`): Relation {
  // DuckDB moves a condition on one of these columns down to the values that it is made from.
  terms.conditionsMayFail ||= terms.termsMayFail;
  const [relation, names] = [{}, columns.map(() => terms.fresh())];
  return {
    sql: `${source} AS ${terms.fresh("t")}${names.length > 0 ? `(${names.join(", ")})` : ""}`,
    columns: columns.map(({ name, type, metadata }, at) => ({
      name,
      value: terms.add({ sql: names[at]!, type, metadata, relation }),
    })),
    tables: [],
  };
}

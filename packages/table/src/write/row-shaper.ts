// Rows that drift: one at a time, they may add columns to a table, and give up to a variant what does not fit.
import { CodedError, VarveError } from "@varve/base";
import {
  batchFromRows,
  columnFromValues,
  type Field,
  type FromValuesOptions,
  field,
  findField,
  holdsNothing,
  inferSchema,
  isRecord,
  RowCopies,
  type Schema,
  structOf,
  type ValueTest,
  valueTest,
} from "@varve/columnar";
import { type ChangeContext, type Dependents, mergeSchema, type TableConfig } from "@varve/delta-protocol";
import { flag, invalidOption } from "../support/options.ts";
import { typeHintsOf, type WriteOptions } from "./options.ts";

type Members = Record<string, unknown>;

function attempt<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof CodedError) return undefined;
    throw error;
  }
}

/** The class stays, since a getter of it that names a column must still be refused. */
function ofSameClass(model: object, members: Members): Members {
  return Object.setPrototypeOf(members, Object.getPrototypeOf(model));
}

/** The columns as a row must give them: NOT NULL, unless the table fills them in. */
function demandedBy(config: TableConfig): Schema {
  const filled = [...config.defaultColumns, ...config.generatedColumns, ...config.identityColumns];
  const isFilled = (name: string): boolean => filled.some(({ column }) => column === name);
  return { fields: config.schema.fields.map((field) => (isFilled(field.name) ? { ...field, nullable: true } : field)) };
}

export class RowShaper {
  readonly #changeContext: ChangeContext & Dependents;
  readonly #conversion: FromValuesOptions;
  readonly #grows: boolean;
  readonly #hints: Schema | undefined;
  readonly #overflow: string | undefined;
  #config!: TableConfig;
  #demanded!: Schema;
  #fits!: ValueTest;
  #columnTests!: ReadonlyMap<string, ValueTest>;

  constructor(config: TableConfig, changeContext: ChangeContext & Dependents, timeZone: string, options: WriteOptions) {
    const { overflowColumn } = options;
    this.#changeContext = changeContext;
    this.#grows = flag("mergeSchema", options.mergeSchema);
    this.#conversion = { timeZone, ignoreEmpty: this.#grows };
    this.#hints = typeHintsOf(options);
    const isName = typeof overflowColumn === "string";
    const added = isName && this.#grows ? [field(overflowColumn, { kind: "variant" })] : [];
    this.#adopt(mergeSchema(config, { fields: added }, changeContext));
    const { fields } = this.#config.schema;
    const found = isName ? fields[findField(fields, overflowColumn)] : undefined;
    if (overflowColumn !== undefined && found?.type.kind !== "variant")
      throw invalidOption(
        "overflowColumn",
        (spell) => `a variant column of the table, or one for ${spell("mergeSchema")} to add`,
      );
    this.#overflow = found?.name;
  }

  /** The table, with the columns that the rows so far have added. */
  get config(): TableConfig {
    return this.#config;
  }

  /** Goes on with a later definition of the table. `kept` are columns that rows have, and the table may yet lack. */
  moveTo(config: TableConfig, kept: Schema): void {
    this.#adopt(mergeSchema(config, kept, this.#changeContext));
  }

  fits(row: unknown): boolean {
    return this.#fits(row);
  }

  /** The row as the table takes it. A row that it cannot take is an error, and adds no column. */
  shape(row: unknown): unknown {
    const { shaped, config } = this.trial(row);
    if (config !== this.#config) this.#adopt(config);
    return shaped;
  }

  /** What `shape` would make of the row and of the table. It changes nothing. */
  trial(row: unknown): { shaped: unknown; config: TableConfig } {
    if (this.fits(row)) return { shaped: row, config: this.#config };
    const config = this.#grows && isRecord(row) ? this.#grownBy(row) : this.#config;
    return { shaped: this.#fitted(row, config, 0), config };
  }

  /** Adds the columns that the rows need. */
  learn(rows: RowCopies): void {
    for (const row of rows.values()) {
      const config = !this.fits(row) && isRecord(row) ? this.#grownBy(row) : this.#config;
      if (config !== this.#config) this.#adopt(config);
    }
  }

  /** The rows as the table takes them now. */
  fitAll(rows: RowCopies, firstRow: number): RowCopies {
    const fitted = new RowCopies(rows.length);
    for (const row of rows.values())
      fitted.add(this.fits(row) ? row : this.#fitted(row, this.#config, firstRow + fitted.length));
    return fitted;
  }

  #fitted(row: unknown, config: TableConfig, firstRow: number): unknown {
    const schema = config === this.#config ? this.#demanded : demandedBy(config);
    const shaped =
      this.#overflow !== undefined && isRecord(row) ? this.#withOverflow(row, schema, this.#overflow) : row;
    const [doubted, columns] = config === this.#config ? this.#doubtedPart(shaped, schema) : [shaped, schema];
    batchFromRows([doubted], columns, { ...this.#conversion, firstRow });
    return shaped;
  }

  #adopt(config: TableConfig): void {
    this.#config = config;
    this.#demanded = demandedBy(config);
    const { fields } = this.#demanded;
    this.#fits = valueTest({ type: structOf(fields), nullable: false }, this.#conversion);
    this.#columnTests = new Map(fields.map((field) => [field.name, valueTest(field, this.#conversion)]));
  }

  /** Leaves out the columns that are sure to take their values, since converting one costs far more than testing it. */
  #doubtedPart(row: unknown, schema: Schema): [row: unknown, schema: Schema] {
    const tests = this.#columnTests;
    const isPlain = isRecord(row) && Object.getPrototypeOf(row) === Object.prototype;
    if (!isPlain || !Object.keys(row).every((name) => tests.has(name))) return [row, schema];
    const given = (name: string): unknown => (Object.hasOwn(row, name) ? row[name] : undefined);
    const fields = schema.fields.filter(({ name }) => !tests.get(name)!(given(name)));
    return [Object.fromEntries(fields.map(({ name }) => [name, given(name)])), { fields }];
  }

  #grownBy(row: Members): TableConfig {
    const grow = (config: TableConfig, part: Members): TableConfig => {
      const { fields } = config.schema;
      const named = Object.keys(part).flatMap((name) => fields[findField(fields, name)] ?? []);
      return mergeSchema(config, inferSchema([part], { fields: named }, { hints: this.#hints }), this.#changeContext);
    };
    if (this.#overflow === undefined) return grow(this.#config, row);
    // A field that no column could hold must not keep the others from getting theirs.
    return Object.entries(row).reduce(
      (config, [name, value]) => attempt(() => grow(config, { [name]: value })) ?? config,
      this.#config,
    );
  }

  #withOverflow(row: Members, { fields }: Schema, column: string): Members {
    const [kept, rest] = this.#split(row, fields);
    if (rest === undefined) return row;
    const key = Object.keys(kept).find((name) => fields[findField(fields, name)]?.name === column) ?? column;
    const given = (Object.hasOwn(kept, key) ? kept[key] : undefined) ?? {};
    if (isRecord(given) && !Object.keys(rest).some((name) => Object.hasOwn(given, name)))
      return ofSameClass(row, { ...kept, [key]: { ...given, ...rest } });
    const reason = `The row has fields that do not fit, and a value of its own for ${column} that cannot be joined with them.`;
    throw new VarveError("INVALID_VALUE", reason, { column, reason });
  }

  /** What fits, and what does not. A struct is split field by field, and anything else goes whole. */
  #split(members: Members, fields: readonly Field[]): [kept: Members, rest: Members | undefined] {
    const [kept, rest]: [[string, unknown][], [string, unknown][]] = [[], []];
    for (const [name, value] of Object.entries(members)) {
      if (value === undefined) continue;
      const found = fields[findField(fields, name)];
      if (found?.type.kind === "struct" && isRecord(value)) {
        const [inner, over] = this.#split(value, found.type.fields);
        kept.push([name, over ? inner : value]);
        if (over) rest.push([name, over]);
        continue;
      }
      // A field that must have a value stays, for the error to say what is wrong with it.
      const stays = found
        ? !found.nullable || attempt(() => columnFromValues(found.type, [value], this.#conversion))
        : this.#grows && holdsNothing(value);
      (stays ? kept : rest).push([name, value]);
    }
    return [ofSameClass(members, Object.fromEntries(kept)), rest.length > 0 ? Object.fromEntries(rest) : undefined];
  }
}

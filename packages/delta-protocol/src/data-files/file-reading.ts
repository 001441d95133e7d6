import { hasCode, VarveError } from "@varve/base";
import {
  type Batch,
  type Column,
  type ColumnPath,
  type Field,
  fieldAt,
  findField,
  padChars,
  repeatValue,
  type Schema,
} from "@varve/columnar";
import { type PartitionOptions, parsePartitionValues } from "../actions/partition-values.ts";
import type { AddFile } from "../actions/types.ts";
import type { TableConfig } from "../config/table-config.ts";
import { findStored, type Matching, planFields, type WantedField } from "./file-columns.ts";

/** What to read from a data file, and how to turn that into the table's rows. */
export interface ReadPlan {
  /** By the file's own names, as a Parquet reader takes them. It may be given more. */
  readonly columns: readonly ColumnPath[];
  toTable(stored: Batch): Batch;
  /** `toTable` for another file that has the same schema. */
  toTableOf(other: FileReading): (stored: Batch) => Batch;
}

/** One data file as its table sees it: with mapped, widened, padded and missing columns, and its partition's values. */
export class FileReading {
  readonly #config: TableConfig;
  readonly #add: Pick<AddFile, "path" | "partitionValues">;
  readonly #stored: Schema;
  readonly #options: PartitionOptions;
  readonly #matching: Matching;

  /** `stored` is the file's own schema. */
  constructor(
    config: TableConfig,
    add: Pick<AddFile, "path" | "partitionValues">,
    stored: Schema,
    options: PartitionOptions = {},
  ) {
    this.#config = config;
    this.#add = add;
    this.#stored = stored;
    this.#options = options;
    this.#matching = config.mappingMode === "id" ? "id" : "name";
    if (this.#matching === "id" && !stored.fields.some((field) => field.fieldId !== undefined)) {
      const message = `The table maps columns by id, but the file ${add.path} has no field ids.`;
      throw new VarveError("CORRUPT_DATA", message, { path: add.path });
    }
  }

  /** A partition column's one value; undefined for any other column. */
  partitionValue(name: string): Column | undefined {
    const config = this.#config;
    const field = config.partitionFields.find((candidate) => candidate.name === name);
    if (field === undefined) return undefined;
    return parsePartitionValues(field, [this.#add.partitionValues.get(config.physicalPath([name])[0]!)], this.#options);
  }

  /** Where the file stores a column that the table reaches through structs; undefined if it lacks it. */
  storedPath(path: ColumnPath): ColumnPath | undefined {
    const physicalPath = this.#config.physicalPath(path);
    const stored: string[] = [];
    let { fields } = this.#stored;
    for (let depth = 1; depth <= path.length; depth++) {
      const found = findStored(
        fields,
        fieldAt(this.#config.physicalSchema, physicalPath.slice(0, depth))!,
        this.#matching,
      );
      if (found === undefined) return undefined;
      stored.push(found.name);
      fields = found.type.kind === "struct" ? found.type.fields : [];
    }
    return stored;
  }

  /**
   * @param schema The table's, or a part of it.
   * @param storedAs Gives the name in the file of a column that the table does not have.
   */
  plan(schema: Schema = this.#config.schema, storedAs: (extra: Field) => Field = (extra) => extra): ReadPlan {
    const { schema: whole, physicalSchema } = this.#config;
    const wanted = schema.fields
      .filter(({ name }) => !this.#config.partitionFields.some((field) => field.name === name))
      .map((logical): WantedField => {
        const index = findField(whole.fields, logical.name);
        return {
          logical,
          whole: whole.fields[index] ?? logical,
          physical: physicalSchema.fields[index] ?? storedAs(logical),
        };
      });
    const plan = planFields(wanted, this.#stored.fields, this.#matching);
    const toTableOf = (file: FileReading): ReadPlan["toTable"] => {
      const constants = schema.fields.map(({ name }) => file.partitionValue(name));
      return ({ schema: { fields }, columns: stored, rowCount }) => {
        const built = file.#explained(() => plan.build(fields, stored, rowCount));
        const columns = schema.fields.map((field, index) =>
          constants[index] ? repeatValue(constants[index], 0, rowCount) : padChars(built.shift()!, field),
        );
        return { schema, rowCount, columns };
      };
    };
    return { columns: plan.paths, toTable: toTableOf(this), toTableOf };
  }

  #explained<Result>(convert: () => Result): Result {
    try {
      return convert();
    } catch (cause) {
      if (!hasCode(cause, "SCHEMA_MISMATCH", "INVALID_VALUE", "UNKNOWN_COLUMN")) throw cause;
      const { path } = this.#add;
      const message = `The file ${path} does not fit the table's schema. ${cause.code === "SCHEMA_MISMATCH" ? (cause.reason ?? cause.message) : cause.message}`;
      throw new VarveError("CORRUPT_DATA", message, { path, column: cause.column, cause });
    }
  }
}

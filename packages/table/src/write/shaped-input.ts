import { VarveError } from "@varve/base";
import { type JsonValue, RowCopies, type Schema } from "@varve/columnar";
import { FIELD_KEYS } from "@varve/delta-protocol";
import { schemaOfChunk } from "./admit.ts";
import { schemaOption } from "./definition.ts";
import { type Chunk, chunksOf, statedSchema, TakenInput, type WriteInput } from "./input.ts";

/** Input, with a schema for the table that will hold it. */
export class ShapedInput {
  readonly schema: Schema | undefined;
  /** Where the schema is from. If only the first rows were seen, later ones may add to it. */
  readonly origin: "stated" | "all rows" | "first rows";
  readonly chunks: AsyncIterable<Chunk>;
  readonly #rest: AsyncGenerator<Chunk>;

  /** `first` has already been taken from `rest`. */
  constructor(schema: Schema | undefined, origin: ShapedInput["origin"], rest: AsyncGenerator<Chunk>, first?: Chunk) {
    async function* chunks(): AsyncGenerator<Chunk> {
      if (first) yield first;
      yield* rest;
    }
    this.schema = schema;
    this.origin = origin;
    this.chunks = chunks();
    this.#rest = rest;
  }

  /** Releases the caller's source, should the chunks never be read. */
  async close(): Promise<void> {
    await this.#rest.return(undefined);
  }
}

function withoutDeltaMetadata({ fields }: Schema): Schema {
  // A scan's schema says how its own table generates and maps columns, which a new table does not inherit.
  const isInherited = ([key]: [string, JsonValue]): boolean => !key.startsWith("delta.") && key !== FIELD_KEYS.default;
  return {
    fields: fields.map((field) => ({
      ...field,
      metadata: field.metadata && new Map([...field.metadata].filter(isInherited)),
    })),
  };
}

/** Finds the schema of input that comes with none given: what it states, or what its rows show. */
export async function shapeInput(
  data: WriteInput,
  given: string | Schema | undefined,
  signal: AbortSignal | undefined,
  hints?: Schema,
): Promise<ShapedInput> {
  const rest = chunksOf(data, signal);
  if (given !== undefined) return new ShapedInput(schemaOption("schema", given), "stated", rest);
  const stated = await statedSchema(data);
  if (stated) return new ShapedInput(withoutDeltaMetadata(stated), "stated", rest);
  const rows = data instanceof TakenInput ? data.rows : undefined;
  if (rows) return new ShapedInput(RowCopies.inferSchema(rows, undefined, { hints }), "all rows", rest);
  const { done, value: first } = await rest.next();
  if (done) return new ShapedInput(undefined, "stated", rest);
  try {
    const schema = withoutDeltaMetadata(schemaOfChunk(first, undefined, hints));
    return new ShapedInput(schema, "rows" in first ? "first rows" : "stated", rest, first);
  } catch (error) {
    await rest.return(undefined);
    throw error;
  }
}

export function requireSchema({ schema }: Pick<ShapedInput, "schema">): Schema {
  if (schema?.fields.length) return schema;
  throw new VarveError(
    "INVALID_SCHEMA",
    (spell) => `The table needs a schema, and there is no data to take one from. Pass ${spell("schema")}.`,
  );
}

import { inferSchema, type JsonValue, type Schema, VarveError } from "@varve/columnar";
import { FIELD_KEYS } from "@varve/delta-protocol";
import { type IngestOptions, schemaOfChunk } from "../write/ingest.ts";
import { type Chunk, chunksOf, statedSchema, TakenInput, type WriteInput } from "../write/input.ts";
import { schemaOption } from "./definition.ts";

/** Input, with a schema for the table that will hold it. */
export interface ShapedInput extends Pick<IngestOptions, "ignoreEmpty"> {
  readonly schema: Schema | undefined;
  readonly chunks: AsyncGenerator<Chunk>;
  /** Whether the schema is that of the first rows alone, so that later ones may add to it. */
  readonly isProvisional: boolean;
  /** Releases the caller's source, should the chunks never be read. */
  close(): Promise<void>;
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
): Promise<ShapedInput> {
  const rest = chunksOf(data, signal);
  const known = { chunks: rest, isProvisional: false, close: async () => void (await rest.return(undefined)) };
  if (given !== undefined) return { ...known, schema: schemaOption("schema", given) };
  const stated = await statedSchema(data);
  if (stated) return { ...known, schema: withoutDeltaMetadata(stated) };
  const rows = data instanceof TakenInput ? data.rows : undefined;
  if (rows) return { ...known, schema: inferSchema(rows), ignoreEmpty: true };
  const first = await rest.next();
  if (first.done) return { ...known, schema: undefined };
  async function* chunks(): AsyncGenerator<Chunk> {
    yield first.value;
    yield* rest;
  }
  try {
    return {
      ...known,
      schema: withoutDeltaMetadata(schemaOfChunk(first.value)),
      chunks: chunks(),
      isProvisional: "rows" in first.value,
    };
  } catch (error) {
    await known.close();
    throw error;
  }
}

export function requireSchema({ schema }: Pick<ShapedInput, "schema">): Schema {
  if (schema?.fields.length) return schema;
  throw new VarveError(
    "INVALID_SCHEMA",
    "The table needs a schema, and there is no data to take one from. Pass schema.",
  );
}

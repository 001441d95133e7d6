import type { Batch, Field } from "@varve/columnar";
import type { Pass } from "./input-file.ts";
import type { Profile } from "./profile.ts";

export interface ReadBatch extends Batch {
  /** The line of a row, in a text file. */
  readonly lineOf?: (row: number) => number;
}

/** One input file, surveyed and ready to be read. */
export interface FileReader {
  readonly name: string;
  /** The columns of a file that states their types. */
  readonly fields: readonly Field[];
  /** The columns of one that does not. */
  readonly profiles: readonly Profile[];
  readonly keptAsText: ReadonlySet<Profile>;
  /** Gives those of `fields` that the file has. */
  read(fields: readonly Field[], pass: Pass): AsyncIterable<ReadBatch>;
}

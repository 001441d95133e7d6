import type { VarveError } from "@varve/base";
import { findField, type Schema, sameType } from "@varve/columnar";
import type { Draft } from "../../commit/draft.ts";
import { areUnchanged, countReads, type DerivedInput, type OwnReads, ownReadsOf } from "../../commit/input-reads.ts";
import type { TableState } from "../../log/state.ts";
import type { Spill } from "../../scratch/spill.ts";
import type { WriteInput } from "../../write/input.ts";
import { Source, type SourceTypes } from "./source.ts";

interface Reading {
  readonly source: Source;
  readonly base: TableState;
  readonly reads: OwnReads;
}

/** Rows were converted for the table as it was. A column that it has gained since must have the type that they got. */
function suits({ source, base }: Reading, { fields }: Schema): boolean {
  const old = base.config.schema.fields;
  return (source.schemaToAdd?.fields ?? []).every(({ name, type }) => {
    const [was, now] = [old[findField(old, name)], fields[findField(fields, name)]];
    return now === undefined || was !== undefined || type.kind === "null" || sameType(type, now.type);
  });
}

/** A MERGE's source, for each run of it. */
export class KeptSource {
  readonly #spill: Spill;
  readonly #types: SourceTypes;
  #data: WriteInput;
  #reading: Reading | undefined;

  constructor(spill: Spill, data: WriteInput, types: SourceTypes) {
    this.#spill = spill;
    this.#data = data;
    this.#types = types;
  }

  /** Throws the conflict if the source came from rows that have changed, and cannot be worked out again. */
  async for(draft: Draft & { readonly base: TableState }, conflict: VarveError | undefined): Promise<Source> {
    const { base, signal } = draft;
    const kept = this.#reading;
    if (kept && !(suits(kept, base.config.schema) && (await areUnchanged(kept.reads, kept.base, base, signal)))) {
      const fresh = (this.#data as Partial<DerivedInput>).afresh?.();
      if (fresh === undefined) throw conflict;
      this.#data = fresh;
      this.#reading = undefined;
    }
    this.#reading ??= {
      source: await Source.read(draft, this.#spill, this.#data, this.#types),
      base,
      reads: await ownReadsOf(base, this.#data),
    };
    await countReads(draft, this.#reading.reads);
    return this.#reading.source;
  }
}

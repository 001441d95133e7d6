import type { ChunkPiece, Leaf, NodeBuffers } from "@varve/base";
import { VarveError } from "@varve/base";
import { maxDefinition, maxRepetition } from "../levels.ts";

/** The level entries of consecutive rows. */
export interface Levels {
  readonly length: number;
  /** Null when every entry has a value. */
  readonly definitions: Uint8Array | null;
  /** Null when every entry starts a row. */
  readonly repetitions: Uint8Array | null;
}

export interface ShreddedPiece extends Levels {
  readonly piece: ChunkPiece;
  readonly valueCount: number;
  /** The leaf's slots that hold those values, ascending. Null for the first `valueCount`. */
  readonly slots: Int32Array | null;
}

/** Entries part of the way down to the leaf: each is at a slot of the current node, or has ended. */
interface Descent {
  readonly slots: Int32Array;
  readonly definitions: Uint8Array;
  readonly repetitions: Uint8Array | null;
}

const ENDED = -1;

export function sequence(length: number, step = 1): Int32Array {
  const numbers = new Int32Array(length);
  for (let i = 0; i < length; i++) numbers[i] = i * step;
  return numbers;
}

function endAtNulls({ slots, definitions }: Descent, node: NodeBuffers, nullable: boolean, level: number): void {
  const validity = node.validity;
  if (validity === null) return;
  for (let entry = 0; entry < slots.length; entry++) {
    const slot = slots[entry]!;
    if (slot === ENDED || (validity[slot >>> 3]! & (1 << (slot & 7))) !== 0) continue;
    if (!nullable) {
      throw new VarveError("INVALID_VALUE", "A field that is not nullable holds a null. Fill it, or make it nullable.");
    }
    slots[entry] = ENDED;
    definitions[entry] = level;
  }
}

function enterLists(outer: Descent, offsets: Int32Array, level: number, depth: number, defined: number): Descent {
  let length = 0;
  for (let entry = 0; entry < outer.slots.length; entry++) {
    const slot = outer.slots[entry]!;
    length += slot === ENDED ? 1 : Math.max(1, offsets[slot + 1]! - offsets[slot]!);
  }
  const slots = new Int32Array(length);
  const definitions = new Uint8Array(length).fill(defined);
  const repetitions = new Uint8Array(length).fill(depth);
  let at = 0;
  for (let entry = 0; entry < outer.slots.length; entry++) {
    const slot = outer.slots[entry]!;
    repetitions[at] = outer.repetitions === null ? 0 : outer.repetitions[entry]!;
    if (slot === ENDED || offsets[slot + 1]! <= offsets[slot]!) {
      definitions[at] = slot === ENDED ? outer.definitions[entry]! : level;
      slots[at++] = ENDED;
    } else {
      for (let child = offsets[slot]!, end = offsets[slot + 1]!; child < end; child++) slots[at++] = child;
    }
  }
  return { slots, definitions, repetitions };
}

function dropEnded(slots: Int32Array): Int32Array {
  let kept = 0;
  for (let entry = 0; entry < slots.length; entry++) {
    const slot = slots[entry]!;
    if (slot !== ENDED) slots[kept++] = slot;
  }
  return slots.subarray(0, kept);
}

/** Turns validity and offsets into levels, one node at a time from the outside in. */
export function shred(leaf: Leaf, piece: ChunkPiece): ShreddedPiece {
  const nodes = [...piece.ancestors, piece.leaf];
  const rows = nodes[0]!.length;
  if (rows === 0 || (maxRepetition(leaf) === 0 && nodes.every((node) => node.validity === null))) {
    return { piece, length: rows, definitions: null, repetitions: null, valueCount: rows, slots: null };
  }
  const defined = maxDefinition(leaf);
  let descent: Descent = { slots: sequence(rows), definitions: new Uint8Array(rows).fill(defined), repetitions: null };
  let level = 0;
  let depth = 0;
  for (const [index, ancestor] of leaf.ancestors.entries()) {
    const node = nodes[index]!;
    endAtNulls(descent, node, ancestor.nullable, level);
    if (ancestor.nullable) level++;
    if (ancestor.kind === "list") descent = enterLists(descent, node.offsets!, level++, ++depth, defined);
  }
  endAtNulls(descent, piece.leaf, leaf.nullable, level);
  const { definitions, repetitions } = descent;
  const slots = dropEnded(descent.slots);
  return { piece, length: definitions.length, definitions, repetitions, valueCount: slots.length, slots };
}

export function joinLevels(leaf: Leaf, parts: readonly Levels[]): Levels {
  if (parts.length === 1) return parts[0]!;
  const length = parts.reduce((sum, part) => sum + part.length, 0);
  const join = (kind: "definitions" | "repetitions", usual: number): Uint8Array | null => {
    if (parts.every((part) => part[kind] === null)) return null;
    const joined = new Uint8Array(length).fill(usual);
    let at = 0;
    for (const part of parts) {
      joined.set(part[kind] ?? [], at);
      at += part.length;
    }
    return joined;
  };
  return { length, definitions: join("definitions", maxDefinition(leaf)), repetitions: join("repetitions", 0) };
}

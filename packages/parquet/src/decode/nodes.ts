import type { Leaf, NodeBuffers } from "@varve/base";
import { nulls } from "@varve/columnar";
import { corrupt } from "../errors.ts";
import { Scratch, viewOf } from "../scratch.ts";
import type { Budget } from "./values.ts";

const TOP_BITS = 0x80808080 | 0;
const slotScratch = /* @__PURE__ */ new Scratch();

/** The levels of a chunk's entries. An array is null when its greatest level is 0. */
export interface Levels {
  readonly count: number;
  readonly definitions: Uint8Array | null;
  readonly repetitions: Uint8Array | null;
}

/** An entry opens a slot in a node if it repeats no deeper than `repetition` and is defined to `definition`. */
interface SlotRule {
  readonly repetition: number;
  readonly definition: number;
}

/**
 * Turns levels into Arrow's validity and offsets. The leaf's validity marks the slots that have a value,
 * so it may hold nulls even if the leaf itself is required.
 */
export function buildNodes(
  leaf: Leaf,
  levels: Levels,
  valueCount: number,
  skipAncestors: number,
  budget: Budget,
): { ancestors: NodeBuffers[]; slots: NodeBuffers } {
  const ancestors: NodeBuffers[] = [];
  // With a value in every entry, nothing is null and no list is empty.
  const dense = valueCount === levels.count;
  let rule: SlotRule = { repetition: 0, definition: 0 };
  let definition = 0;
  for (const [depth, { kind, nullable }] of leaf.ancestors.entries()) {
    definition += Number(nullable);
    if (depth >= skipAncestors) {
      const node = buildValidity(levels, rule, nullable && !dense ? definition : 0, budget);
      const offsets = kind === "list" ? buildOffsets(levels, rule, definition + 1, node.length, budget) : null;
      ancestors.push({ ...node, offsets });
    }
    if (kind === "list") rule = { repetition: rule.repetition + 1, definition: ++definition };
  }
  if (dense) return { ancestors, slots: { length: valueCount, nullCount: 0, validity: null, offsets: null } };
  return { ancestors, slots: buildValidity(levels, rule, definition + Number(leaf.nullable), budget) };
}

function buildValidity(levels: Levels, rule: SlotRule, presentFrom: number, budget: Budget): NodeBuffers {
  const { count, definitions, repetitions } = levels;
  if (definitions === null || (repetitions === null && presentFrom === 0)) {
    return { length: count, nullCount: 0, validity: null, offsets: null };
  }
  const slots =
    repetitions === null ? definitions.subarray(0, count) : slotLevels(definitions, repetitions, count, rule);
  const { length } = slots;
  const bits = budget.bytes(Math.ceil(length / 8));
  markAtLeast(slots, presentFrom, bits);
  return { length, ...nulls(bits, length), offsets: null };
}

/** The definition levels of the entries that open a slot. */
function slotLevels(definitions: Uint8Array, repetitions: Uint8Array, count: number, rule: SlotRule): Uint8Array {
  const { repetition, definition } = rule;
  const slots = slotScratch.bytes(count);
  let length = 0;
  for (let i = 0; i < count; i++) {
    const level = definitions[i]!;
    slots[length] = level;
    length += ~((repetition - repetitions[i]!) | (level - definition)) >>> 31;
  }
  return slots.subarray(0, length);
}

/** The top bit of each byte says whether it is at least the same byte of `least`. */
function atLeast(levels: number, least: number): number {
  const byLowBits = ((levels | TOP_BITS) - (least & ~TOP_BITS)) | 0;
  return ((levels & ~least) | (~(levels ^ least) & byLowBits)) & TOP_BITS;
}

/** Compares four levels at once, and a product gathers the answers. */
function markAtLeast(levels: Uint8Array, least: number, bits: Uint8Array): void {
  const view = viewOf(levels);
  const leastOfEach = Math.imul(least, 0x01010101);
  const whole = levels.length >>> 3;
  for (let byte = 0; byte < whole; byte++) {
    const low = atLeast(view.getInt32(8 * byte, true), leastOfEach) >>> 7;
    const high = atLeast(view.getInt32(8 * byte + 4, true), leastOfEach) >>> 3;
    bits[byte] = Math.imul(low | high, 0x01020408) >>> 24;
  }
  for (let i = 8 * whole; i < levels.length; i++) if (levels[i]! >= least) bits[whole]! |= 1 << (i & 7);
}

function buildOffsets(levels: Levels, rule: SlotRule, elementFrom: number, length: number, budget: Budget): Int32Array {
  const definitions = levels.definitions!;
  const repetitions = levels.repetitions!;
  const { repetition, definition } = rule;
  const offsets = budget.ints(length + 1);
  let slot = 0;
  let elements = 0;
  for (let i = 0; i < levels.count; i++) {
    const level = definitions[i]!;
    if (repetitions[i]! <= repetition) {
      if (level >= definition) offsets[slot++] = elements;
      if (level >= elementFrom) elements++;
    } else {
      if (level < elementFrom || definitions[i - 1]! < elementFrom) throw corrupt("a null or empty list goes on");
      if (repetitions[i] === repetition + 1) elements++;
    }
  }
  offsets[length] = elements;
  return offsets;
}

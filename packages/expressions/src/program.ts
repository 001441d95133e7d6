import type { Step, ValueKind } from "@varve/base";
import type { ColumnPath, DataType } from "@varve/columnar";
import type { Instruction, Node } from "./plan.ts";
import { MAX_PRECISION } from "./sql-types.ts";
import { plainBuffers } from "./vectors.ts";

/** A kernel runs a node again for each of its uses, so nodes that share one, level upon level, are left to TypeScript. */
const MAX_STEPS = 4096;

/** A column that a program reads. */
export interface ProgramInput {
  readonly path: ColumnPath;
  readonly type: DataType;
}

function kindOf(type: DataType): ValueKind | undefined {
  switch (type.kind) {
    case "boolean":
    case "int8":
    case "int16":
    case "int32":
    case "int64":
    case "float32":
    case "float64":
    case "string":
    case "binary":
      return type.kind;
    case "date":
    case "yearMonthInterval":
      return "int32";
    case "dayTimeInterval":
      return "int64";
    case "timestamp":
      return type.unit === "micro" ? "int64" : undefined;
    case "decimal":
      return type.precision <= MAX_PRECISION && type.scale >= 0 ? "decimal" : undefined;
    default:
      return undefined;
  }
}

/** Whether kernels can compute a node, and if so, whether it may fail. */
export function judge(root: Node): "safe" | "mayFail" | "noKernel" {
  const waiting = [root];
  let mayFail = false;
  for (let count = 1; waiting.length > 0; count++) {
    const node = waiting.pop()!;
    const isKnown = node.constant ?? (node.path ? node.charLength === undefined : node.instruction && !node.failure);
    if (!isKnown || !kindOf(node.type) || count > MAX_STEPS) return "noKernel";
    mayFail ||= !node.constant && node.instruction?.mayFail === true;
    for (const arg of node.args) waiting.push(arg);
  }
  return mayFail ? "mayFail" : "safe";
}

/** Turns nodes that kernels can compute into steps. */
export class ProgramBuilder {
  readonly steps: Step[] = [];
  readonly inputs: ProgramInput[] = [];

  /** Gives the number of the node's step. */
  add(node: Node): number {
    const { path, type, constant } = node;
    if (constant) return this.#push(type, { operation: "constant", values: plainBuffers(constant)! }, []);
    if (path) return this.#push(type, { operation: "column", setting: this.#inputOf(path, type) }, []);
    return this.#push(
      type,
      node.instruction!,
      node.args.map((arg) => this.add(arg)),
    );
  }

  addAll(conditions: readonly Node[]): number {
    const args = conditions.map((condition) => this.add(condition));
    return args.length === 1 ? args[0]! : this.#push({ kind: "boolean" }, { operation: "and" }, args);
  }

  #inputOf(path: ColumnPath, type: DataType): number {
    const known = this.inputs.findIndex((input) => JSON.stringify(input.path) === JSON.stringify(path));
    return known >= 0 ? known : this.inputs.push({ path, type }) - 1;
  }

  #push(type: DataType, { operation, setting = 0, values }: Instruction, args: number[]): number {
    const { precision, scale } = type.kind === "decimal" ? type : { precision: 0, scale: 0 };
    return (
      this.steps.push({ operation, args, kind: kindOf(type)!, precision, scale, setting, values: values ?? null }) - 1
    );
  }
}

import type { Operation } from "@varve/base";
import type { DataType } from "@varve/columnar";
import { coerce } from "../coerce.ts";
import { unsupported } from "../errors.ts";
import {
  type Compute,
  type Context,
  constantValue,
  type Definition,
  type Definitions,
  type Node,
  runsAs,
  scalar,
} from "../plan.ts";
import { STRING } from "../sql-types.ts";

/** A function of fixed types that is NULL when any argument is. Arguments after the first `least` are optional. */
export function simple(
  name: string,
  parameters: readonly DataType[],
  result: DataType,
  compute: Compute,
  least = parameters.length,
): Record<string, Definition> {
  const bind = (nodes: Node[], context: Context): Node => {
    const args = nodes.map((node, at) => coerce(name, node, parameters[at]!, context));
    return scalar(name, result, args, compute);
  };
  return { [name]: [least, parameters.length, bind] };
}

/** Functions that never fail, and that a kernel computes as `operation` when they have at most `mostArgs` arguments. */
export function withInstruction(
  operation: Operation,
  functions: Definitions,
  setting = 0,
  mostArgs = Infinity,
): Definitions {
  const marked = ([least, most, bind]: Definition): Definition => [
    least,
    most,
    (args, context) => ({ ...bind(args, context), ...(args.length <= mostArgs && runsAs(operation, { setting })) }),
  ];
  return Object.fromEntries(Object.entries(functions).map(([name, definition]) => [name, marked(definition)]));
}

/** The text of an argument that must be the same in every row, such as a unit. */
export function constantText(name: string, node: Node, context: Context): string | null {
  const text = constantValue(coerce(name, node, STRING, context));
  if (text === undefined)
    throw node.failure ?? unsupported(`${name} with an argument that must be a constant but is not`);
  return text as string | null;
}

/** Compiles a pattern again only when it differs from that of the row before. */
export function lastCompiled<Compiled>(compile: (pattern: string) => Compiled): (pattern: string) => Compiled {
  let last: readonly [string, Compiled] | undefined;
  return (pattern) => {
    if (last?.[0] !== pattern) last = [pattern, compile(pattern)];
    return last[1];
  };
}

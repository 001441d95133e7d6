// Requests and results as the module takes and gives them: JSON, with the typed arrays beside it.
import { type ErrorCode, type LeafBuffers, VarveError } from "@varve/base";

/** The arrays that the module gave, and last the JSON. After a trap there is only its cause, if any is known. */
export type Reply = { readonly outputs: readonly Uint8Array[] } | { readonly trap: string | undefined };

/** A slice of a column of text shares all the bytes of the whole, which would be copied for each slice. */
function trimmed(node: object): object {
  const { offsets, values, length } = node as Partial<LeafBuffers>;
  if (!offsets || !values || length === undefined) return node;
  const [start, end] = [offsets[0]!, offsets[length]!];
  if (!(start >= 0 && end >= start && end <= values.length && end - start < values.length / 2)) return node;
  const own = offsets.subarray(0, length + 1);
  return { ...node, offsets: start === 0 ? own : own.map((at) => at - start), values: values.subarray(start, end) };
}

/** The inputs of one call. The first is its JSON. */
export function pack(kernel: string, request: unknown): Uint8Array[] {
  const places = new Map<ArrayBufferView, number>();
  const plain = (value: unknown): unknown => {
    if (value === Infinity) return Number.MAX_SAFE_INTEGER;
    if (typeof value !== "object" || value === null) return value;
    if (Array.isArray(value)) return value.map(plain);
    if (!ArrayBuffer.isView(value))
      return Object.fromEntries(Object.entries(trimmed(value)).map(([name, part]) => [name, plain(part)]));
    if (!places.has(value)) places.set(value, places.size + 1);
    return [places.get(value), value.byteLength];
  };
  const json = new TextEncoder().encode(JSON.stringify([kernel, plain(request)]));
  return [json, ...Array.from(places.keys(), (view) => new Uint8Array(view.buffer, view.byteOffset, view.byteLength))];
}

/** Null where the module's memory is too small, so that TypeScript does the work, or finds that it is over a limit. */
export function unpack<Result>(reply: Reply): Result | null {
  if ("trap" in reply) {
    if (reply.trap === undefined) return null;
    const advice = "Please report this; VARVE_NATIVE=0 avoids them meanwhile.";
    throw new VarveError("INTERNAL_ERROR", `The WebAssembly kernels failed: ${reply.trap}. ${advice}`);
  }
  const { outputs } = reply;
  const revive = (_name: string, value: { $bytes?: number; $int32?: number } | null): unknown => {
    if (value?.$bytes !== undefined) return outputs[value.$bytes];
    return value?.$int32 === undefined ? value : new Int32Array(outputs[value.$int32]!.buffer);
  };
  const [result, message] = JSON.parse(new TextDecoder().decode(outputs.at(-1)), revive) as [Result, string?];
  if (message === undefined) return result;
  if (result === "LIMIT_EXCEEDED") return null;
  throw Object.assign(new Error(message), { code: result as ErrorCode });
}

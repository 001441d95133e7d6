import type { DecodeRequest } from "@varve/base";
import { CallingThread } from "./calling-thread.ts";
import { pack, unpack } from "./messages.ts";
import { type CompiledModule, globals } from "./platform.ts";
import { Workers } from "./workers.ts";

/** Less work than this is done sooner than a thread can be reached. */
const THREAD_BYTES = 256 << 10;
/** A call with more would leave too little of the module's 512 MiB for its result. */
const MAX_INPUT_BYTES = 192 << 20;

/** The module that this package carries. */
export async function compileOwn(): Promise<CompiledModule> {
  const { binary } = await import("../../wasm/binary.js");
  if (binary === undefined) throw new Error("this build of Varve was made without their toolchain");
  const text = atob(binary);
  const packed = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) packed[at] = text.charCodeAt(at);
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
  // A Response would do this, but on Node it first loads all of fetch.
  const [reader, parts]: [ReadableStreamDefaultReader<Uint8Array<ArrayBuffer>>, Uint8Array<ArrayBuffer>[]] = [
    stream.getReader(),
    [],
  ];
  for (let part = await reader.read(); !part.done; part = await reader.read()) parts.push(part.value);
  return globals.WebAssembly.compile(await new Blob(parts).arrayBuffer());
}

/** Chooses the thread for each call. */
export class Runner {
  readonly #here: CallingThread;
  readonly #workers: Workers;

  constructor(module: CompiledModule) {
    [this.#here, this.#workers] = [new CallingThread(module), new Workers(module)];
  }

  async call<Result>(kernel: string, request: unknown, usesThreads: boolean): Promise<Result | null> {
    const inputs = pack(kernel, request);
    const bytes = inputs.reduce((sum, { length }) => sum + length, 0);
    // A few bytes may stand for many rows.
    const { rowCount = 0 } = request as Partial<DecodeRequest>;
    if (bytes > MAX_INPUT_BYTES || rowCount > MAX_INPUT_BYTES / 4) return null;
    const isLarge = usesThreads && bytes + 4 * rowCount >= THREAD_BYTES;
    return unpack((isLarge && (await this.#workers.run(inputs))) || (await this.#here.run(inputs)));
  }
}

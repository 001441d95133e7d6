import type { Reply } from "./messages.ts";
import { type CompiledModule, type Exports, globals, whenIdle } from "./platform.ts";

/** An instance's memory never shrinks, so one that has grown past this is dropped when it is idle. */
const KEPT_BYTES = 16 << 20;

/** Runs calls on this thread. The script in `workers.ts` is its twin. */
export class CallingThread {
  readonly #module: CompiledModule;
  #instance: Promise<Exports> | undefined;
  #cancelDrop: (() => void) | undefined;
  #call = { inputs: [] as readonly Uint8Array[], outputs: [] as Uint8Array[], trap: undefined as string | undefined };

  constructor(module: CompiledModule) {
    this.#module = module;
  }

  async run(inputs: readonly Uint8Array[]): Promise<Reply> {
    this.#instance ??= this.#instantiate();
    const instance = this.#instance;
    const exports = await instance.catch(() => undefined);
    // Another call has trapped meanwhile, and may have left its memory in any state.
    if (instance !== this.#instance) return this.run(inputs);
    this.#call = { inputs, outputs: [], trap: undefined };
    try {
      if (exports === undefined) throw new RangeError("There is no memory for an instance.");
      exports.run(inputs[0]!.length);
      this.#cancelDrop?.();
      if (exports.memory.buffer.byteLength > KEPT_BYTES)
        this.#cancelDrop = whenIdle(() => (this.#instance = undefined));
      return { outputs: this.#call.outputs };
    } catch (error) {
      this.#instance = undefined;
      return { trap: this.#call.trap ?? (/unreachable|RangeError/i.test(String(error)) ? undefined : String(error)) };
    } finally {
      this.#call = { inputs: [], outputs: [], trap: undefined };
    }
  }

  async #instantiate(): Promise<Exports> {
    const view = (at: number, length: number): Uint8Array => new Uint8Array(exports.memory.buffer, at, length);
    const host = {
      input: (index: number, to: number, length: number) => view(to, length).set(this.#call.inputs[index]!),
      output: (from: number, length: number) => this.#call.outputs.push(new Uint8Array(view(from, length))) - 1,
      panicked: (from: number, length: number) => (this.#call.trap = new TextDecoder().decode(view(from, length))),
    };
    const { exports } = await globals.WebAssembly.instantiate(this.#module, { host });
    return exports;
  }
}

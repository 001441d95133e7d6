// A pool of threads, each with an instance and a memory of its own. Nothing is shared, so a page needs no isolation.
import type { Reply } from "./messages.ts";
import { type CompiledModule, coreCount, startThread, type Thread, whenIdle } from "./platform.ts";

/** As text, it is the same in every bundle. `CallingThread` is its twin. */
const SCRIPT = `
let compiled, instance, call;
const view = (at, length) => new Uint8Array(instance.memory.buffer, at, length);
const host = {
  input: (index, to, length) => view(to, length).set(call.inputs[index]),
  output: (from, length) => call.outputs.push(new Uint8Array(view(from, length))) - 1,
  panicked: (from, length) => (call.trap = new TextDecoder().decode(view(from, length))),
};
function serve({ module, inputs }) {
  if (module) return void (compiled = module);
  const { buffer } = inputs[0];
  call = { inputs, outputs: [] };
  try {
    instance ??= new WebAssembly.Instance(compiled, { host }).exports;
    instance.run(inputs[0].length);
  } catch (error) {
    instance = undefined;
    const trap = call.trap ?? (/unreachable|RangeError/i.test(error) ? undefined : String(error));
    return port.postMessage({ reply: { trap } });
  }
  port.postMessage({ reply: { outputs: call.outputs }, buffer }, [buffer, ...call.outputs.map((own) => own.buffer)]);
}
if (port.on) port.on("message", serve);
else port.onmessage = ({ data }) => serve(data);`;

const MAX_THREADS = 8;
/** A thread has its next call at hand, since the calling thread may be busy when it ends one. */
const CALLS_PER_THREAD = 2;

interface Call {
  readonly inputs: readonly Uint8Array[];
  settle(reply: Reply | undefined): void;
}

interface Member {
  readonly thread: Thread;
  readonly calls: Call[];
  /** The buffers of its last calls. Filling one again costs less than touching new memory. */
  readonly spares: ArrayBuffer[];
  cancelEnd?: () => void;
}

export class Workers {
  readonly #module: CompiledModule;
  readonly #members = new Set<Member>();
  readonly #waiting: Call[] = [];
  #size = Math.min(coreCount(), MAX_THREADS);

  constructor(module: CompiledModule) {
    this.#module = module;
  }

  /** Undefined if the runtime has no threads, or forbids them. */
  run(inputs: readonly Uint8Array[]): Promise<Reply | undefined> {
    return new Promise((settle) => {
      this.#waiting.push({ inputs, settle });
      this.#dispatch();
    });
  }

  #dispatch(): void {
    while (this.#waiting.length > 0) {
      let [member] = [...this.#members].sort((a, b) => a.calls.length - b.calls.length);
      if (member?.calls.length !== 0 && this.#members.size < this.#size) member = this.#start() ?? member;
      if (member !== undefined && member.calls.length >= CALLS_PER_THREAD) return;
      const call = this.#waiting.shift()!;
      if (member === undefined) call.settle(undefined);
      else this.#send(member, call);
    }
  }

  #start(): Member | undefined {
    let member: Member | undefined;
    try {
      const thread = startThread(
        SCRIPT,
        (data) => this.#receive(member!, data),
        () => this.#fail(member!),
      );
      member = { thread, calls: [], spares: [] };
      thread.postMessage({ module: this.#module }, []);
      this.#members.add(member);
      return member;
    } catch {
      member?.thread.terminate();
      this.#size = 0;
      return undefined;
    }
  }

  #send(member: Member, call: Call): void {
    member.cancelEnd?.();
    member.calls.push(call);
    member.thread.ref?.();
    try {
      // Posting a view would copy all of the buffer that it lies in.
      const bytes = call.inputs.reduce((sum, { length }) => sum + length, 0);
      const spare = member.spares.pop();
      const buffer = spare && spare.byteLength >= bytes ? spare : new ArrayBuffer(bytes);
      let end = 0;
      const inputs = call.inputs.map((input) => {
        const copy = new Uint8Array(buffer, end, input.length);
        copy.set(input);
        end += input.length;
        return copy;
      });
      member.thread.postMessage({ inputs }, [buffer]);
    } catch {
      this.#fail(member);
    }
  }

  #receive(member: Member, { reply, buffer }: { reply: Reply; buffer?: ArrayBuffer }): void {
    if (!this.#members.has(member)) return;
    member.calls.shift()!.settle(reply);
    if (buffer) member.spares.push(buffer);
    this.#dispatch();
    if (member.calls.length > 0) return;
    member.thread.unref?.();
    // Ending the thread gives its memory back.
    member.cancelEnd = whenIdle(() => this.#members.delete(member) && member.thread.terminate());
  }

  #fail(member: Member): void {
    if (!this.#members.delete(member)) return;
    this.#size = 0;
    member.thread.terminate();
    for (const { settle } of member.calls.splice(0)) settle(undefined);
    this.#dispatch();
  }
}

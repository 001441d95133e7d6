// What the WebAssembly kernels need of a runtime, without the types of a browser or of Node.

/** A `WebAssembly.Module`. */
export type CompiledModule = object;

export interface Exports {
  readonly memory: { readonly buffer: ArrayBuffer };
  run(jsonLength: number): void;
}

export interface Thread {
  postMessage(message: unknown, transfer: ArrayBuffer[]): void;
  terminate(): unknown;
  /** Whether it keeps the process alive, where that can be. */
  ref?(): void;
  unref?(): void;
}

interface WebWorker extends Thread {
  onmessage(event: { data: never }): void;
  onerror(event: { preventDefault(): void }): void;
  onmessageerror(): void;
}

interface Globals {
  readonly WebAssembly: {
    compile(bytes: ArrayBuffer): Promise<CompiledModule>;
    instantiate(module: CompiledModule, imports: object): Promise<{ exports: Exports }>;
    readonly Module: new () => CompiledModule;
    readonly Instance: new (module: CompiledModule, imports: object) => { exports: Exports };
  };
  readonly Worker?: new (url: string) => WebWorker;
  readonly navigator?: { readonly hardwareConcurrency?: number };
}

export const globals = globalThis as unknown as Globals;

export function coreCount(): number {
  return (
    globals.navigator?.hardwareConcurrency ??
    globalThis.process?.getBuiltinModule?.("node:os")?.availableParallelism() ??
    1
  );
}

/** Throws where there are no threads. The script finds its end of the channel in `port`. */
export function startThread(script: string, onMessage: (data: never) => void, onFailure: () => void): Thread {
  const threads = globalThis.process?.getBuiltinModule?.("node:worker_threads");
  if (threads) {
    const port = 'const port = process.getBuiltinModule("node:worker_threads").parentPort;';
    // The program's own flags, such as a loader's, are not for this script.
    const worker = new threads.Worker(port + script, { eval: true, execArgv: [], env: {} });
    return worker
      .on("message", onMessage as () => void)
      .on("error", onFailure)
      .on("messageerror", onFailure)
      .on("exit", onFailure);
  }
  const url = URL.createObjectURL(new Blob([`const port = self;${script}`], { type: "text/javascript" }));
  const worker = new globals.Worker!(url);
  URL.revokeObjectURL(url);
  worker.onmessage = ({ data }) => onMessage(data);
  worker.onmessageerror = onFailure;
  worker.onerror = (event) => {
    event.preventDefault();
    onFailure();
  };
  return worker;
}

/** Runs `work` after a while, unless the process has ended or the result is called first. */
export function whenIdle(work: () => void): () => void {
  const timers = globalThis.process?.getBuiltinModule?.("node:timers") ?? globalThis;
  const timer = timers.setTimeout(work, 3000);
  timer.unref?.();
  return () => timers.clearTimeout(timer);
}

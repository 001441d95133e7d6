import { VarveError } from "@varve/base";
import type { ByteSink } from "./file-layout.ts";

/** A Writable of Node's. */
export interface NodeSink {
  write(bytes: Uint8Array, done: (error?: Error | null) => void): boolean;
  end(done: (error?: Error | null) => void): unknown;
  destroy(): unknown;
  on(event: "error" | "close", listener: (error: Error) => void): unknown;
}

export interface Destination extends ByteSink {
  close?(): Promise<void>;
  abort?(): Promise<void>;
}

function nodeDestination(stream: NodeSink): Destination {
  // A stream that is destroyed may never answer the write that it holds.
  let failure: Error | undefined;
  let rejectCall: ((error: Error) => void) | undefined;
  const fail = (error: Error): void => {
    failure ??= error;
    rejectCall?.(failure);
  };
  stream.on("error", fail);
  stream.on("close", () => fail(new VarveError("STORAGE_FAILED", "The stream was closed before the file was whole.")));
  const call = (start: (done: (error?: Error | null) => void) => void): Promise<void> =>
    new Promise((resolve, reject) => {
      rejectCall = reject;
      if (failure) reject(failure);
      else start((error) => (error ? fail(error) : resolve()));
    });
  // Standard output never finishes.
  const isOwn = stream !== globalThis.process?.stdout;
  return {
    write: (bytes) => call((done) => stream.write(bytes, done)),
    close: async () => (isOwn ? call((done) => stream.end(done)) : undefined),
    abort: async () => void (isOwn && stream.destroy()),
  };
}

/** A stream is ended with the file, as by a pipe. Any other sink is only written to. */
export function destinationOf(sink: ByteSink | WritableStream<Uint8Array> | NodeSink): Destination {
  if (typeof (sink as WritableStream | undefined)?.getWriter === "function")
    return (sink as WritableStream<Uint8Array>).getWriter();
  if (typeof (sink as ByteSink | undefined)?.write !== "function")
    throw new VarveError("INVALID_OPTION", "ParquetWriter needs a stream, or a sink with a write method.", {
      option: "sink",
    });
  return "on" in sink && "end" in sink ? nodeDestination(sink) : { write: (bytes) => (sink as ByteSink).write(bytes) };
}

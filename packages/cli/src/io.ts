import type { Readable, Writable } from "node:stream";

export interface Screen {
  readonly isTTY?: boolean | undefined;
  readonly columns?: number | undefined;
}

/** What the command takes from its process. */
export interface Io {
  readonly stdin: Readable & Screen;
  readonly stdout: Writable & Screen;
  readonly stderr: Writable & Screen;
  readonly env: Readonly<Record<string, string | undefined>>;
  /** Stops the command as Ctrl-C does. */
  readonly signal?: AbortSignal | undefined;
}

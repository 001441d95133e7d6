import type { LogAccess } from "@varve/delta-protocol";
import type { Store } from "@varve/storage";

/** The usual access to a log, in which each commit is a file in `_delta_log`, and where that folder is. */
export interface FileLogAccess extends LogAccess {
  readonly store: Store;
  /** The start of each key in `_delta_log`, ending in a slash. */
  readonly prefix: string;
}

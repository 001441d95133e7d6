import type { TableContext } from "../context.ts";
import { TableLog } from "../log/table-log.ts";
import { Turns } from "../support/streams.ts";
import type { AfterCommitHook } from "./hooks.ts";

/** Makes the handle for a table that an operation creates. */
export type OpenHandle = (context: TableContext) => Handle;

/** An open table, as the operations that commit see it. */
export class Handle {
  readonly log: TableLog;
  /** Commits through one handle take turns, rather than race each other. */
  readonly turns = new Turns();
  /** So do operations that run again, since of several that overlap only one could land. */
  readonly reruns = new Turns();
  readonly hooks: readonly AfterCommitHook[];

  /** `makeHooks` is given the handle, so that a hook can make a commit of its own. */
  constructor(context: TableContext, makeHooks: (handle: Handle) => readonly AfterCommitHook[]) {
    this.log = new TableLog(context);
    this.hooks = makeHooks(this);
  }
}

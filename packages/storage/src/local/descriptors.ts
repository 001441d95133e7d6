import { Slots } from "../waiting.ts";

// These bounds are shared by every store, as the process's descriptors are. Node works on a few threads, so more open
// files would gain nothing. Nobody waits for a slot while holding another, so the waits cannot form a cycle.

const MAX_OPEN_READS = 32;
const MAX_OPEN_WRITES = 32;
const MAX_KEPT_OPEN = 16;

const reads = /* @__PURE__ */ new Slots(MAX_OPEN_READS);
const writes = /* @__PURE__ */ new Slots(MAX_OPEN_WRITES);
let keptOpen = 0;

/** Runs a read that holds a file or a folder open while it waits, once few enough others do. */
export function inReadSlot<Result>(read: () => Promise<Result>): Promise<Result> {
  return reads.run(read);
}

/** The same for a write or a sync, which must close its file, or be allowed to keep it, before it ends. */
export function inWriteSlot<Result>(write: () => Promise<Result>): Promise<Result> {
  return writes.run(write);
}

/** Asks to keep a file open between writes. It never waits, since the next write may be long in coming. */
export function tryToKeepOpen(): boolean {
  if (keptOpen === MAX_KEPT_OPEN) return false;
  keptOpen++;
  return true;
}

export function stopKeepingOpen(): void {
  keptOpen--;
}

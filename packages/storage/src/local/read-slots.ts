/** Node reads on a few threads, so more open files would gain nothing and could use up the process's descriptors. */
const MAX_OPEN_READS = 32;

// Shared by every store, as the descriptors are.
let open = 0;
const waiting: (() => void)[] = [];

/** Runs a read that holds a file open while it waits, once few enough others do. */
export async function inReadSlot<Result>(read: () => Promise<Result>): Promise<Result> {
  if (open < MAX_OPEN_READS) open++;
  else await new Promise<void>((resolve) => waiting.push(resolve));
  try {
    return await read();
  } finally {
    const next = waiting.shift();
    if (next) next();
    else open--;
  }
}

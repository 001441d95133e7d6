/** Reaching a thread and coming back costs about as much as a tenth of this many bytes of work. */
const JOB_BYTES = 1 << 20;
const JOB_REQUESTS = 64;

interface Waiting<Request, Result> {
  readonly request: Request;
  resolve(result: Result | Promise<Result>): void;
}

/** Makes one job of the small requests that come in one run of code, such as the columns of a small file. */
export function batched<Request, Result>(
  runAll: (requests: Request[]) => Promise<Result[]>,
  bytesOf: (request: Request) => number,
): (request: Request) => Promise<Result> {
  let waiting: Waiting<Request, Result>[] = [];
  let waitingBytes = 0;
  const runAlone = async (request: Request): Promise<Result> => (await runAll([request]))[0]!;
  const flush = async (): Promise<void> => {
    const job = waiting;
    [waiting, waitingBytes] = [[], 0];
    // Alone, each request gets its own result or its own error.
    const results = job.length > 1 && (await runAll(job.map(({ request }) => request)).catch(() => undefined));
    for (const [at, { request, resolve }] of job.entries()) resolve(results ? results[at]! : runAlone(request));
  };
  return async (request) => {
    const bytes = bytesOf(request);
    if (bytes >= JOB_BYTES / 2) return runAlone(request);
    return new Promise((resolve) => {
      if (waiting.push({ request, resolve }) === 1) queueMicrotask(flush);
      waitingBytes += bytes;
      if (waitingBytes >= JOB_BYTES || waiting.length >= JOB_REQUESTS) void flush();
    });
  };
}

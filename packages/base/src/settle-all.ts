/** Like Promise.all, but a failure is thrown only once the others have ended, so that nothing runs on behind it. */
export async function settleAll<const Work extends readonly unknown[]>(
  work: Work,
): Promise<{ -readonly [Index in keyof Work]: Awaited<Work[Index]> }> {
  // Once all have settled, the failure that is thrown is the first in order, and not the first in time.
  await Promise.allSettled(work);
  return Promise.all(work);
}

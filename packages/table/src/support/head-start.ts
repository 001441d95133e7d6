/**
 * The items of `read(await actual)`, sooner: reading begins with `guess` while `actual` is still on its way. Nothing is
 * given until the guess is confirmed. If it was wrong, that work is stopped, and its errors are dropped.
 */
export async function* withHeadStart<Input, Item>(
  guess: Input,
  actual: Promise<Input>,
  signal: AbortSignal | undefined,
  read: (input: Input, signal: AbortSignal | undefined) => AsyncGenerator<Item>,
): AsyncGenerator<Item> {
  const stop = new AbortController();
  const forwardAbort = (): void => stop.abort(signal?.reason);
  signal?.addEventListener("abort", forwardAbort, { once: true });
  const early = read(guess, stop.signal);
  const first = early.next();
  first.catch(() => {});
  let input: Input;
  try {
    input = await actual;
    if (input === guess) {
      const { done, value } = await first;
      if (!done) yield value;
      return yield* early;
    }
  } finally {
    signal?.removeEventListener("abort", forwardAbort);
    stop.abort();
    await Promise.allSettled([first, early.return(undefined)]);
  }
  yield* read(input, signal);
}

const MAX_REMEMBERED = 64;

type Compiled<Result> = (...given: readonly unknown[]) => Result;

/** By their source. Undefined once the runtime has refused to compile, as under a content security policy. */
let compiled: Map<string, Compiled<unknown>> | undefined = /* @__PURE__ */ new Map();

/**
 * Runs a function body, in which `$0`, `$1` and so on are the values given. V8 learns about each place in the code apart,
 * so code that is written for one shape of row beats a loop that serves all. A user's text may be in it only as a quoted key.
 */
export function runCompiled<Result>(source: string, given: readonly unknown[]): Result | undefined {
  if (compiled?.has(source) === false) {
    if (compiled.size === MAX_REMEMBERED) compiled.clear();
    try {
      compiled.set(
        source,
        Reflect.construct(Function, [...given.map((_, at) => `$${at}`), source]) as Compiled<Result>,
      );
    } catch {
      compiled = undefined;
    }
  }
  return compiled?.get(source)?.(...given) as Result | undefined;
}

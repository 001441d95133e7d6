import { inCi, main, node } from "./lib/shell.mjs";
import { build } from "./lib/steps.mjs";

main((args) => {
  // What is timed is the built code that users get: a TypeScript loader would slow the hot loops.
  build({ also: ["conformance", "bench"], requireAddon: inCi });
  node(["bench/dist/main.js", ...args]);
});

import { main, node } from "./lib/shell.mjs";
import { install } from "./lib/steps.mjs";

main((args) => {
  install();
  node(["--import", "tsx", "conformance/src/bin/mutate.ts", ...args]);
});

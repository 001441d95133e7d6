import { main, runSource } from "./lib/shell.mjs";
import { install } from "./lib/steps.mjs";

main((args) => {
  install();
  runSource("conformance/src/bin/expressions.ts", args);
});

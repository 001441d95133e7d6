import { main, runSource } from "./lib/shell.mjs";
import { install } from "./lib/steps.mjs";

main(() => {
  install();
  runSource("conformance/src/bin/corpus.ts");
});

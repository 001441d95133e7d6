import { runBundled } from "./lib/bundle.mjs";
import { main } from "./lib/shell.mjs";
import { install } from "./lib/steps.mjs";

main((args) => {
  install();
  runBundled("conformance/src/bin/bounds.ts", args, { withAddon: true });
});

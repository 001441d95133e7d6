import { inCi, main, runSource } from "./lib/shell.mjs";
import { build } from "./lib/steps.mjs";

main((args) => {
  build({ requireAddon: inCi });
  try {
    runSource("conformance/src/bin/kit.ts", args);
  } finally {
    runSource("conformance/src/bin/stop-peers.ts");
  }
});

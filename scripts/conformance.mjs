import { inCi, main, runSource, vitest } from "./lib/shell.mjs";
import { build } from "./lib/steps.mjs";

main((args) => {
  build({ requireAddon: inCi });
  try {
    vitest("conformance", args);
  } finally {
    runSource("conformance/src/bin/stop-peers.ts");
  }
});

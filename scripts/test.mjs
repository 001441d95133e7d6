import { inCi, main, vitest } from "./lib/shell.mjs";
import { build } from "./lib/steps.mjs";

main((args) => {
  build({ requireAddon: inCi });
  vitest("unit", args);
});

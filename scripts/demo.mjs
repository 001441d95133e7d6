import { main, node } from "./lib/shell.mjs";
import { build } from "./lib/steps.mjs";

main((args) => {
  build();
  node(["examples/demo.mjs", ...args]);
});

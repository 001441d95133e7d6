import { main } from "./lib/shell.mjs";
import { build } from "./lib/steps.mjs";

main(() => build());

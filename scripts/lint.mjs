import { TARGET, wasmToolchain } from "../packages/native/scripts/wasm-toolchain.mjs";
import { main, node, run, runSource, StepFailed } from "./lib/shell.mjs";
import { build, install } from "./lib/steps.mjs";

const CHECKS = {
  biome: () => run("npx", ["--no", "--", "biome", "ci", "--error-on-warnings", "."]),
  types: () => run("npx", ["--no", "--", "tsc", "-p", "."]),
  layers: () => node(["scripts/check-layers.mjs"]),
  api() {
    build();
    node(["scripts/api-report.mjs"]);
  },
  rust() {
    run("cargo", ["fmt", "--all", "--check"]);
    run("cargo", ["clippy", "--workspace", "--all-targets", "--locked", "--", "-D", "warnings"]);
    const { env, reason } = wasmToolchain();
    if (env === undefined) throw new StepFailed(`${reason}, so the WebAssembly kernels cannot be checked.`);
    run("cargo", ["clippy", "--workspace", "--target", TARGET, "--locked", "--", "-D", "warnings"], { env });
  },
  python() {
    runSource("conformance/src/bin/install-peers.ts");
    run(".cache/peers/bin/ruff", ["check"]);
    run(".cache/peers/bin/ruff", ["format", "--check"]);
    run(".cache/peers/bin/mypy", []);
  },
};

// Every check runs, so that one run shows all there is to mend.
main((names) => {
  install();
  for (const name of names.length > 0 ? names : Object.keys(CHECKS)) {
    main(() => {
      if (!Object.hasOwn(CHECKS, name)) {
        throw new StepFailed(`There is no check "${name}". Choose from: ${Object.keys(CHECKS).join(", ")}.`);
      }
      CHECKS[name]();
    });
  }
});

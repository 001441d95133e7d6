import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { loadNative } from "@varve/native";
import { expect, test } from "vitest";
import { FULL } from "../interop/support.ts";
import { install, mainJob, project, repository, runModule, usesAddon } from "./projects.ts";

const withoutCargo = process.env.PATH.split(delimiter).filter((folder) => !existsSync(join(folder, "cargo")));
// Sharing the checkout's compiled dependencies saves minutes.
const WITH_RUST = { CARGO_TARGET_DIR: join(repository, "target") };
const WITHOUT_RUST = { PATH: withoutCargo.join(delimiter) };
const withRust = FULL && loadNative().kernels !== undefined;

test.each(withRust ? [false, true] : [false])("the last commit installs from a git URL (Rust: %s)", async (rust) => {
  const app = await project();
  await install(app, [`git+${pathToFileURL(repository)}`], { CI: "", ...(rust ? WITH_RUST : WITHOUT_RUST) });
  expect(await runModule(app, mainJob("varve"))).toBe("[2] [1,2]");
  expect(await usesAddon(app)).toBe(rust);
});

import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { exec, repository } from "./projects.ts";

const scriptsIn = (folder) =>
  readdirSync(join(repository, folder)).flatMap((name) => (name.endsWith(".mjs") ? `${folder}/${name}` : []));

// The explorer and the Spark example have tests of their own.
test.each([...scriptsIn("examples"), ...scriptsIn("examples/pieces"), "examples/genomics/tour.mjs"])(
  "%s runs",
  async (script) => {
    expect(await exec(repository, process.execPath, [script])).not.toBe("");
  },
);

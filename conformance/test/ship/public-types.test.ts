import { copyFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { exec, linkedProject, tool } from "./projects.ts";

test("the public types narrow what they should, and refuse slips", async () => {
  const app = await linkedProject();
  await copyFile(new URL("public-types.ts", import.meta.url), join(app, "main.ts"));
  const options = "--noEmit --strict --module nodenext --target es2023 main.ts";
  expect(await exec(app, tool("tsc"), options.split(" "))).toBe("");
});

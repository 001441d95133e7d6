import { copyFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { exec, linkedProject, tool } from "./projects.ts";

const COMPILERS = {
  "the repository's": [tool("tsc")],
  "5.9": ["npx", "--yes", "--prefer-offline", "--package=typescript@5.9.3", "tsc"],
};

test.each(Object.keys(COMPILERS))("the public types narrow what they should, and refuse slips: %s", async (name) => {
  const [compiler, ...args] = COMPILERS[name];
  const app = await linkedProject();
  await copyFile(new URL("public-types.ts", import.meta.url), join(app, "main.ts"));
  const options = "--noEmit --strict --module nodenext --target es2023 main.ts";
  expect(await exec(app, compiler, [...args, ...options.split(" ")])).toBe("");
});

test("two hundred columns are typed, with a bounded amount of the compiler's work", async () => {
  const app = await linkedProject();
  const types = ["long not null", "string", "decimal(10,2)", "array<struct<a: int, b: timestamp>>"];
  const schema = Array.from({ length: 200 }, (_, at) => `a_rather_long_name_${at} ${types[at % 4]}`).join(",\n  ");
  const program = `import { openTable } from "varve";
    const table = await openTable("t", { schema: \`${schema}\` });
    const [row] = await table.scan().toArray();
    row.a_rather_long_name_196 satisfies bigint;
    row.a_rather_long_name_199?.[0]?.b satisfies string | null | undefined;
    await table.append([row]);`;
  await writeFile(join(app, "main.ts"), program);
  const options = "--noEmit --strict --skipLibCheck --extendedDiagnostics --module nodenext --target es2023 main.ts";
  const report = await exec(app, tool("tsc"), options.split(" "));
  // The compiler gives up on one expression at five million.
  expect(Number(/Instantiations:\s+(\d+)/.exec(report)[1])).toBeLessThan(500_000);
});

import { existsSync, readdirSync, readFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { compile, exec, linkedProject, programIn, repository } from "./projects.ts";

const read = (page) => readFileSync(join(repository, page), "utf8");
const packages = readdirSync(join(repository, "packages")).filter((name) =>
  existsSync(join(repository, "packages", name, "package.json")),
);
const manual = [
  "README.md",
  ...readdirSync(join(repository, "docs"), { recursive: true })
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];
const codeOf = (page) => programIn(read(page));

test.each(manual.filter(codeOf))("the code in %s compiles and runs", async (page) => {
  const app = await linkedProject();
  await writeFile(join(app, "main.js"), codeOf(page));
  await compile(app, ["main.js"]);
  await expect(exec(app, process.execPath, ["main.js"])).resolves.toBeTypeOf("string");
});

test.each([...manual, ...packages.map((name) => `packages/${name}/README.md`)])(
  "the links in %s lead somewhere",
  (page) => {
    const targets = [...read(page).matchAll(/\]\((?!https?:|#)([^)#\s]+)[^)\s]*\)/g)].map(([, target]) => target);
    expect(targets.filter((target) => !existsSync(join(repository, dirname(page), target)))).toEqual([]);
  },
);

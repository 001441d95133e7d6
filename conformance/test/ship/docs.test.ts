import { existsSync, readdirSync, readFileSync } from "node:fs";
import { mkdir, symlink, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { exec, project, repository, tool } from "./projects.ts";

const read = (page) => readFileSync(join(repository, page), "utf8");
const packages = readdirSync(join(repository, "packages")).filter((name) =>
  existsSync(join(repository, "packages", name, "package.json")),
);
const manual = [
  "README.md",
  ...readdirSync(join(repository, "docs"))
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];
const codeOf = (page) => [...read(page).matchAll(/^```js\n([\s\S]*?)^```$/gm)].map(([, code]) => code).join("\n");

test.each(manual.filter(codeOf))("the code in %s compiles and runs", async (page) => {
  const app = await project();
  await mkdir(join(app, "node_modules"));
  await symlink(repository, join(app, "node_modules", "varve"));
  await writeFile(join(app, "main.js"), codeOf(page));
  const types = ["--types", "node", "--typeRoots", join(repository, "node_modules", "@types")];
  const options = [
    "--noEmit",
    "--allowJs",
    "--checkJs",
    "--strict",
    "false",
    "--skipLibCheck",
    "--module",
    "nodenext",
    "--target",
    "es2023",
  ];
  await exec(app, tool("tsc"), [...options, ...types, "main.js"]);
  await expect(exec(app, process.execPath, ["main.js"])).resolves.toBeTypeOf("string");
});

test.each([...manual, ...packages.map((name) => `packages/${name}/README.md`)])(
  "the links in %s lead somewhere",
  (page) => {
    const targets = [...read(page).matchAll(/\]\((?!https?:|#)([^)#\s]+)[^)\s]*\)/g)].map(([, target]) => target);
    expect(targets.filter((target) => !existsSync(join(repository, dirname(page), target)))).toEqual([]);
  },
);

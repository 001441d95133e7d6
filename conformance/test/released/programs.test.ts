import { cpSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { checkOut, RELEASES } from "../../src/releases.ts";
import { compile, exec, linkedProject, programIn, repository } from "../ship/projects.ts";

const filesIn = (root, folder, ending) =>
  readdirSync(join(root, folder)).flatMap((name) => (name.endsWith(ending) ? `${folder}/${name}` : []));

/** The names that each entry point exports, by an `api.txt`. */
function exportsIn(report) {
  const lists = report.matchAll(/^(\S+) exports:\n((?: {2}\w+\n)+)/gm);
  return [...lists].flatMap(([, entry, names]) => names.match(/\w+/g).map((name) => ({ entry, name })));
}

/** Takes the changelog's upgrade steps for the code in the docs. */
const upgraded = (page) => page.replaceAll('  codec: "', '  compression: "');

for (const [release, commit] of Object.entries(RELEASES)) {
  const old = await checkOut(commit);
  const read = (file, root = old) => upgraded(readFileSync(join(root, file), "utf8"));
  const packages = readdirSync(join(old, "packages"));
  const manual = ["README.md", ...filesIn(old, "docs", ".md")];
  const pages = [...manual, ...packages.map((name) => `packages/${name}/README.md`)];
  const examples = [...filesIn(old, "examples", ".mjs"), ...filesIn(old, "examples/pieces", ".mjs")];

  describe(`today's build, by the docs of release ${release}`, () => {
    test("compiles the manual's code", async () => {
      const app = await linkedProject();
      const files = manual.map((page, index) => {
        writeFileSync(join(app, `page-${index}.js`), programIn(read(page)));
        return `page-${index}.js`;
      });
      expect(await compile(app, files)).toBe("");
    });

    test.each(pages.filter((page) => programIn(read(page))))("runs the code in %s", async (page) => {
      const app = await linkedProject();
      // One README shows another Parquet reader in the place of Varve's.
      for (const name of ["hyparquet", "hyparquet-compressors"])
        symlinkSync(join(repository, "conformance/node_modules", name), join(app, "node_modules", name));
      // A page of the manual is one program, while each block of a package's README stands alone.
      for (const text of manual.includes(page) ? [read(page)] : read(page).split(/^(?=```js$)/m)) {
        writeFileSync(join(app, "main.js"), programIn(text));
        await expect(exec(app, process.execPath, ["main.js"])).resolves.toBeTypeOf("string");
      }
    });

    test.each([...examples, "examples/genomics/tour.mjs"])("runs %s", async (script) => {
      const app = await linkedProject();
      cpSync(join(old, "examples"), join(app, "examples"), { recursive: true });
      expect(await exec(app, process.execPath, [script])).not.toBe("");
    });

    test("exports each name that they show", () => {
      const code = [
        ...pages.flatMap((page) => read(page).match(/```[\s\S]*?```|`[^`]+`/g)),
        ...examples.map((file) => read(file)),
      ];
      const shown = new Set(code.join(" ").match(/\w+/g));
      const lost = packages.flatMap((name) => {
        const report = `packages/${name}/api.txt`;
        const today = new Set(exportsIn(read(report, repository)).map(({ entry, name }) => `${entry} ${name}`));
        return exportsIn(read(report)).filter(({ entry, name }) => shown.has(name) && !today.has(`${entry} ${name}`));
      });
      expect(lost).toEqual([]);
    });

    test("has each command and flag that they show", async () => {
      const varve = (...args) => exec(repository, process.execPath, ["dist/cli/bin.js", ...args]);
      const commands = [...(await varve("--help")).matchAll(/^ {2}([a-z]+) /gm)].map(([, name]) => name);
      let help = "";
      for (const command of commands.filter((name) => name !== "help")) help += await varve(command, "--help");
      help += await varve("parquet", "inspect", "--help");
      const text = ["docs/command.md", "docs/importing.md"].map((page) => read(page)).join("\n");
      const shownCommands = new Set(
        [...text.matchAll(/^(?:varve |\| `)([a-z]+) (?:\.|[A-Z]{4})/gm)].map(([, name]) => name),
      );
      expect(shownCommands.size).toBeGreaterThan(12);
      expect([...shownCommands].filter((name) => !commands.includes(name))).toEqual([]);
      const flags = (words) => new Set(words.match(/(?<![\w-])--[a-z][\w-]*/g));
      expect([...flags(text)].filter((flag) => !flags(help).has(flag))).toEqual([]);
    });
  });
}

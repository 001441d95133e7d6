// Checks each package's api.txt against its built declarations; with --write, brings it up to date.
// Also checks that the docs name every function, class and constant in it.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { filesBelow, workspacePackages } from "./lib/packages.mjs";
import { main, root, StepFailed } from "./lib/shell.mjs";

const DECLARATION = /^(?:export )?(?:declare )?(?:abstract )?(?:class|const|function|interface|type) (\w+)/;
const LINK = /^(import|export)(?: type)? \{([^}]*)\} from "([^"]+)"/;
const NAMESPACE = /^import(?: type)? \* as \w+ from "(\.[^"]+)"/;

const modules = new Map();

/** A declaration file's top-level statements by name, and where each name that it takes from elsewhere comes from. */
function readModule(file) {
  if (modules.has(file)) return modules.get(file);
  const text = readFileSync(file, "utf8").replace(/^ *\/\*\*[\s\S]*?\*\/\n/gm, "");
  const module = { declared: new Map(), linked: new Map(), exported: [], namespaces: [] };
  const fileOf = (from) => join(dirname(file), from.replace(/\.[jt]s$/, ".d.ts"));
  for (const statement of text.trim().split(/\n(?=[a-z])/)) {
    const [, keyword, names, from] = LINK.exec(statement) ?? [];
    const name = DECLARATION.exec(statement)?.[1];
    const namespace = NAMESPACE.exec(statement)?.[1];
    if (namespace) module.namespaces.push(fileOf(namespace));
    if (name) module.declared.set(name, [...(module.declared.get(name) ?? []), statement]);
    if (name && statement.startsWith("export")) module.exported.push(name);
    for (const item of names?.split(",").filter((part) => part.trim()) ?? []) {
      const [original, local = original] = item
        .trim()
        .replace(/^type /, "")
        .split(" as ");
      module.linked.set(local, { original, from, file: from.startsWith(".") ? fileOf(from) : undefined });
      if (keyword === "export") module.exported.push(local);
    }
  }
  modules.set(file, module);
  return module;
}

/** Adds a name's declarations, and those of the package's types that they mention. */
function collect(file, name, found) {
  const { declared, linked, namespaces } = readModule(file);
  const link = linked.get(name);
  if (link?.file) return collect(link.file, link.original, found);
  if (!declared.has(name)) for (const other of namespaces) collect(other, name, found);
  for (const statement of declared.get(name) ?? []) {
    const text = statement.replace(/^(export )?(declare )?/, "").replace(/\n +#private;/, "");
    if (found.has(text)) continue;
    found.add(text);
    for (const word of new Set(text.match(/\b[A-Z]\w+/g))) collect(file, word, found);
  }
}

function report(folder, manifest) {
  const found = new Set();
  const entries = Object.entries(manifest.exports).flatMap(([path, { types }]) => {
    if (types === undefined) return [];
    const file = join(folder, types);
    const names = [...new Set(readModule(file).exported)].sort();
    for (const name of names) collect(file, name, found);
    return `${manifest.name}${path.slice(1)} exports:\n${names.map((name) => `  ${name}\n`).join("")}`;
  });
  return `${entries.join("\n")}\n${[...found].sort().join("\n")}\n`;
}

function undocumented() {
  const pages = [
    "README.md",
    ...filesBelow(join(root, "docs"), /\.md$/).map((page) => `docs/${page}`),
    ...workspacePackages().map(({ name }) => `packages/${name}/README.md`),
  ];
  const code = pages.flatMap(
    (page) => readFileSync(join(root, page), "utf8").match(/```[\s\S]*?```|``.+?``|`[^`]+`/g) ?? [],
  );
  const shown = new Set(code.join(" ").match(/\w+/g));
  return workspacePackages().flatMap(({ name }) => {
    const text = readFileSync(join(root, "packages", name, "api.txt"), "utf8");
    const isValue = (word) => new RegExp(`^(abstract class|class|const|function) ${word}\\b`, "m").test(text);
    return text.match(/(?<=^ {2})\w+$/gm).filter((word) => isValue(word) && !shown.has(word));
  });
}

main((flags) => {
  const changed = workspacePackages().filter(({ name, manifest }) => {
    const folder = join(root, "packages", name);
    const [file, text] = [join(folder, "api.txt"), report(folder, manifest)];
    if (flags.includes("--write")) writeFileSync(file, text);
    return !existsSync(file) || readFileSync(file, "utf8") !== text;
  });
  const missing = undocumented();
  if (missing.length > 0) throw new StepFailed(`Document these, or stop exporting them: ${missing.join(", ")}.`);
  if (changed.length === 0) return;
  const names = changed.map(({ name }) => name).join(", ");
  throw new StepFailed(`The API of ${names} has changed. If that is meant, run: node scripts/api-report.mjs --write`);
});

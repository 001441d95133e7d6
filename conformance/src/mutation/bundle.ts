import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { Instrumenter } from "@stryker-mutator/instrumenter";
import { build, type Plugin } from "esbuild";
import type { Area } from "./areas.ts";

const HERE = fileURLToPath(new URL(".", import.meta.url));
export const ROOT: string = join(HERE, "../../..");

export interface Mutant {
  readonly id: string;
  readonly place: string;
  /** Says what was changed, and stays the same when other lines of the file are edited. */
  readonly name: string;
}

const silent = (): boolean => false;
const LOGGER = new Proxy({}, { get: () => silent }) as ConstructorParameters<typeof Instrumenter>[0];

function brief(code: string): string {
  const line = code.replace(/\s+/g, " ");
  return line.length > 70 ? `${line.slice(0, 45)} … ${line.slice(-20)}` : line;
}

/** The wording of a message, and whether one step of many heeds an abort, cannot change what a table holds. */
function isLeftOut(mutator: string, original: string): boolean {
  return (mutator === "StringLiteral" && original.includes(" ")) || /^\{ (width: \w+, )?signal \}$/.test(original);
}

async function instrument(area: Area): Promise<{ code: Map<string, string>; mutants: Mutant[] }> {
  const paths = area.sources.map((source) => join(ROOT, "packages", source));
  const sources = paths.map((name) => ({ name, content: readFileSync(name, "utf8"), mutate: true }));
  const options = { plugins: null, excludedMutations: [], ignorers: [] };
  const result = await new Instrumenter(LOGGER).instrument(sources, options);
  const seen = new Map<string, number>();
  const mutants = result.mutants.flatMap(({ id, fileName, location: { start, end }, mutatorName, replacement }) => {
    const lines = sources[paths.indexOf(fileName)]!.content.split("\n").slice(start.line, end.line + 1);
    const text = lines.join("\n");
    const original = text.slice(start.column, text.length - lines.at(-1)!.length + end.column);
    if (isLeftOut(mutatorName, original)) return [];
    const change = `${basename(fileName)}: ${brief(original)} → ${brief(replacement)}`;
    const count = (seen.get(change) ?? 0) + 1;
    seen.set(change, count);
    const place = `${fileName.slice(ROOT.length + 1)}:${start.line + 1}`;
    return { id, place, name: count === 1 ? change : `${change} #${count}` };
  });
  return { code: new Map(result.files.map(({ name, content }) => [name, content])), mutants };
}

/** Writes one program that holds an area's tests and every mutant of its sources, each behind a switch. */
export async function bundleArea(area: Area, outfile: string): Promise<Mutant[]> {
  const { code, mutants } = await instrument(area);
  const harness = join(HERE, "harness.ts");
  const plugin: Plugin = {
    name: "mutants",
    setup(bundler) {
      bundler.onResolve({ filter: /^vitest$/ }, ({ importer }) =>
        importer === harness ? { external: true } : { path: harness },
      );
      bundler.onLoad({ filter: /\.ts$/ }, ({ path }) =>
        code.has(path) ? { contents: code.get(path)!, loader: "ts" } : undefined,
      );
    },
  };
  const files = area.tests.map((name) => join(ROOT, "packages", `${name}.test.ts`));
  const imports = [...files, ...(area.isSimulated ? ["./seeds.ts"] : [])].map(
    (path) => `import ${JSON.stringify(path)};`,
  );
  await build({
    stdin: { contents: `${imports.join("")} import { serve } from "./worker.ts"; serve();`, resolveDir: HERE },
    outfile,
    bundle: true,
    platform: "node",
    format: "esm",
    conditions: ["@varve/source"],
    // The packages say that they have no side effects, which is not true of their tests.
    ignoreAnnotations: true,
    plugins: [plugin],
    // For the CommonJS dependencies, which require Node's own modules.
    banner: { js: 'const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);' },
  });
  return mutants;
}

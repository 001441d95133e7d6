import { join } from "node:path";
import { type BuildOptions, build } from "esbuild";
import { repositoryRoot } from "../cache.ts";

function sourceOf(name: string): string {
  return join(repositoryRoot, "packages", name, "src", "index.ts");
}

/** Bundles a program that imports "varve" from the packages' sources, with no shim or plug-in. A warning is a failure. */
export async function bundle(entry: string, outfile: string, options: BuildOptions): Promise<string> {
  const { warnings } = await build({
    entryPoints: [entry],
    outfile,
    bundle: true,
    format: "esm",
    logLevel: "silent",
    alias: {
      varve: sourceOf("table"),
      "varve/native": sourceOf("native"),
      "varve/native/kernels.wasm": join(repositoryRoot, "packages", "native", "wasm", "kernels.wasm"),
      "varve/explorer": sourceOf("explorer"),
    },
    conditions: ["@varve/source"],
    ...options,
  });
  if (warnings.length > 0)
    throw new Error(warnings.map(({ text, location }) => `${location?.file}: ${text}`).join("\n"));
  return outfile;
}

// Makes each module that loads on demand stand alone. Were it to share a file with the rest, esbuild would put all that
// it uses of that file, and of any index that leads to it, in what a page loads first.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { build } from "esbuild";

/** These stay shared, so that `instanceof` holds. */
const SHARED = {
  "base/dist/errors.js": "@varve/base/errors",
  "columnar/dist/json-number.js": "@varve/columnar/json-number",
};

const dist = join(import.meta.dirname, "dist");
const entryPoints = readdirSync(dist, { recursive: true })
  .filter((file) => file.endsWith(".js"))
  .flatMap((file) => {
    const imports = readFileSync(join(dist, file), "utf8").matchAll(/\bimport\("(\.[^"]+)"\)/g);
    return Array.from(imports, ([, path]) => join(dist, dirname(file), path));
  });

function leaveShared(plugin) {
  plugin.onResolve({ filter: /./ }, ({ path, resolveDir, kind }) => {
    if (kind === "entry-point" || path.startsWith("@varve/")) return undefined;
    const file = join(resolveDir, path).replaceAll("\\", "/");
    const outside = path.startsWith(".") ? Object.entries(SHARED).find(([end]) => file.endsWith(end))?.[1] : path;
    return outside && { path: outside, external: true, sideEffects: false };
  });
}

await build({
  entryPoints: [...new Set(entryPoints)],
  outdir: dist,
  outbase: dist,
  allowOverwrite: true,
  bundle: true,
  format: "esm",
  platform: "neutral",
  tsconfigRaw: {},
  logLevel: "error",
  plugins: [{ name: "shared", setup: leaveShared }],
});

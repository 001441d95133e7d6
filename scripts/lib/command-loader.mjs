// Copied beside the command's bundle, which it runs with V8's compiled code from the build. Another version of V8
// rejects that code, and compiles the bundle as usual.
const fs = process.getBuiltinModule("node:fs");
const { Script } = process.getBuiltinModule("node:vm");
const { createRequire } = process.getBuiltinModule("node:module");

const bundle = new URL("command.cjs", import.meta.url);
const cache = new URL("command.cache", import.meta.url);

const source = `(function (module, require, importModule, moduleUrl) {"use strict";${fs.readFileSync(bundle, "utf8")}\n})`;
const cachedData = fs.existsSync(cache) ? fs.readFileSync(cache) : undefined;
const script = new Script(source, { filename: bundle.href, cachedData });
const module = { exports: {} };
script.runInThisContext()(module, createRequire(bundle), (name) => import(name), bundle.href);

export const { run } = module.exports;

/** Keeps the code of every function that has run so far. */
export function saveCompiledCode() {
  fs.writeFileSync(cache, script.createCachedData());
}

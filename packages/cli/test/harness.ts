import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PassThrough, Readable } from "node:stream";
import { afterAll, expect } from "vitest";
import { run } from "../src/index.ts";

export const folder = mkdtempSync(join(tmpdir(), "varve-cli-"));
afterAll(() => rmSync(folder, { recursive: true, force: true }));

let count = 0;

export function file(name, content) {
  const path = join(folder, `${count++}-${name}`);
  writeFileSync(path, content);
  return path;
}

export function newTable() {
  return `memory://cli-${count++}/table`;
}

export function newFolder() {
  return join(folder, `table-${count++}`);
}

/** Runs the command in this process. `screen` makes its output a terminal. */
export async function varve(args, { input = "", screen = false, env = {}, signal, stdin, onOutput } = {}) {
  const capture = () => {
    const chunks = [];
    const stream = Object.assign(new PassThrough(), screen ? { isTTY: true, columns: 80 } : {});
    stream.on("data", (chunk) => chunks.push(chunk));
    return { stream, bytes: () => Buffer.concat(chunks) };
  };
  const [out, err] = [capture(), capture()];
  if (onOutput) out.stream.on("data", () => onOutput(out.bytes().toString()));
  const io = {
    stdin: stdin ?? Readable.from([Buffer.from(input)]),
    stdout: out.stream,
    stderr: err.stream,
    env,
    signal,
  };
  const code = await run(args, io);
  await new Promise(setImmediate);
  return { code, bytes: out.bytes(), out: out.bytes().toString(), err: err.bytes().toString() };
}

export async function ok(...args) {
  const result = await varve(args);
  expect(result.code, result.err).toBe(0);
  return result.out;
}

export async function json(...args) {
  return JSON.parse(await ok(...args, "--json"));
}

export async function rowsOf(table, ...flags) {
  return (await json("scan", table, ...flags)).sort((a, b) => a.id - b.id);
}

/** Creates a table from one file, and gives what became of it. */
export async function imported(name, content, ...flags) {
  const table = newTable();
  const { code, err } = await varve(["write", table, file(name, content), ...flags]);
  if (code !== 0) return { code, err, table };
  const text = await ok("scan", table, "--format", "ndjson");
  return { code, err, table, text, rows: await json("scan", table), schema: (await json("describe", table)).schema };
}

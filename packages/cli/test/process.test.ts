import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { createTable } from "@varve/table";
import { expect, test } from "vitest";
import { file, json, newFolder, ok } from "./harness.ts";

const BIN = fileURLToPath(new URL("../src/bin.ts", import.meta.url));

function start(...args) {
  const child = spawn(process.execPath, ["--conditions=@varve/source", "--import", "tsx", BIN, ...args]);
  let err = "";
  child.stderr.on("data", (chunk) => {
    err += chunk;
  });
  return { child, ended: once(child, "close").then(([code]) => ({ code, err })) };
}

test("a closed pipe ends a scan quietly", async () => {
  const table = newFolder();
  await createTable(table, { data: Array.from({ length: 20_000 }, () => ({ text: "x".repeat(200) })) });
  const { child, ended } = start("scan", table, "--format", "csv");
  await once(child.stdout, "data");
  child.stdout.destroy();
  expect(await ended).toEqual({ code: 0, err: "" });
});

test("Ctrl-C during a write exits with 130, and leaves the table as it was", async () => {
  const table = newFolder();
  await ok("write", table, file("a.csv", "id\n1\n"));
  const { child, ended } = start("write", table, "-");
  // More than a pipe holds, so the command is reading by the time that this is taken.
  await new Promise((resolve) => child.stdin.write(`id\n${"2\n".repeat(1 << 20)}`, resolve));
  child.kill("SIGINT");
  expect(await ended).toEqual({ code: 130, err: "note: Interrupted.\n" });
  expect(await json("scan", table)).toEqual([{ id: 1 }]);
});

test("wrong usage reaches the shell as 2", async () => {
  expect((await start("scan").ended).code).toBe(2);
});

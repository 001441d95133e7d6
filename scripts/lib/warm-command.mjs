// Runs the built command on a small table, and saves the code that V8 compiled for that.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Readable, Writable } from "node:stream";
import { run, saveCompiledCode } from "../../dist/cli/command-loader.js";

const folder = mkdtempSync(join(tmpdir(), "varve-build-"));
try {
  const [table, rows] = [join(folder, "table"), join(folder, "rows.csv")];
  writeFileSync(rows, "id,name\n1,a\n");
  for (const argv of [
    ["write", table, rows],
    ["history", table],
    ["scan", table],
  ]) {
    let printed = "";
    const output = new Writable({
      write(chunk, _encoding, done) {
        printed += chunk;
        done();
      },
    });
    const code = await run(argv, { stdin: Readable.from([]), stdout: output, stderr: output, env: {} });
    if (code !== 0) throw new Error(`varve ${argv[0]} failed: ${printed}`);
  }
  saveCompiledCode();
} finally {
  rmSync(folder, { recursive: true });
}

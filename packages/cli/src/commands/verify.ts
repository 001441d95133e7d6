import { verifyTable } from "@varve/table";
import { escapeControls } from "../output/escape.ts";
import { printJson } from "../output/report.ts";
import type { Terminal } from "../output/terminal.ts";
import { counted } from "../output/units.ts";
import { type TableFlags, tableOptions } from "./open.ts";

export async function verify(
  terminal: Terminal,
  location: string,
  flags: TableFlags & { readonly deep?: boolean },
): Promise<number> {
  const options = await tableOptions(terminal, location, flags);
  const result = await verifyTable(location, { ...options, deep: flags.deep, onProgress: terminal.onProgress });
  const { ok, findings, version } = result;
  if (flags.json) {
    await printJson(terminal, result);
    return ok ? 0 : 1;
  }
  for (const { severity, code, message, remedy } of findings) {
    const label = terminal.paint(severity === "error" ? "red" : "yellow", `${severity}:`);
    await terminal.write(`${label} ${escapeControls(message)} [${code}]\n  ${escapeControls(remedy)}\n`);
  }
  const errors = findings.filter(({ severity }) => severity === "error").length;
  const found =
    findings.length === 0
      ? "Found nothing wrong"
      : `Found ${counted(errors, "error")} and ${counted(findings.length - errors, "warning")}`;
  await terminal.say(
    `${found}${version === undefined ? "" : ` at version ${version}`}.${flags.deep ? "" : " The rows were not read; --deep reads them."}`,
  );
  return ok ? 0 : 1;
}

import { loadNative } from "@varve/native";
import { VERSION } from "@varve/table";
import type { Terminal } from "../output/terminal.ts";
import { nativeMode } from "./open.ts";

export function version(terminal: Terminal): Promise<void> {
  const { reason } = nativeMode(terminal) === "off" ? { reason: "VARVE_NATIVE=0 turns the addon off" } : loadNative();
  const path =
    reason === undefined
      ? `native, since the addon for ${process.platform}-${process.arch} is installed`
      : `TypeScript, since ${reason}`;
  return terminal.say(`varve ${VERSION}`, `path: ${path}`);
}

import { type MirrorSync, mirror as mirrorTable } from "@varve/sql";
import { formatJson } from "../output/report.ts";
import type { Terminal } from "../output/terminal.ts";
import { counted, formatCount } from "../output/units.ts";
import { open, type TableFlags } from "./open.ts";

interface MirrorFlags extends TableFlags {
  readonly into: string;
  readonly name?: string;
  readonly follow?: boolean;
  readonly interval?: number;
}

function describeSync({ name, version, mode, inserted, deleted, rows }: MirrorSync): string {
  const work = {
    copy: "copied whole",
    changes: `${formatCount(inserted)} in, ${formatCount(deleted)} out`,
    none: "no change",
  }[mode];
  return `${name} is at version ${version}, with ${counted(rows, "row")} (${work}).`;
}

export async function mirror(terminal: Terminal, location: string, flags: MirrorFlags): Promise<void> {
  const { into, name, follow, interval } = flags;
  const { signal, onProgress } = terminal;
  let isFirst = true;
  const onSync = async (sync: MirrorSync): Promise<void> => {
    if (isFirst || sync.mode !== "none") await terminal.say(flags.json ? formatJson(sync) : describeSync(sync));
    isFirst = false;
  };
  await mirrorTable(await open(terminal, location, flags), {
    into,
    name,
    follow,
    pollInterval: interval,
    signal,
    onProgress,
    onSync,
  });
}

import type { Definition } from "./define.ts";
import { jsonFlag } from "./shared-flags.ts";

export const UPKEEP_COMMANDS: readonly Definition[] = [
  {
    usage: "checkpoint <table>",
    summary: "Write a checkpoint of the latest version",
    flags: (command) =>
      jsonFlag(command.option("--cleanup", "then delete log files older than delta.logRetentionDuration")),
    examples: ["checkpoint ./orders"],
    load: async () => (await import("../commands/upkeep.ts")).checkpoint,
  },
];

import type { Definition } from "./define.ts";
import { formatFlags, jsonFlag } from "./shared-flags.ts";

export const CATALOG_COMMANDS: readonly Definition[] = [
  {
    usage: "tables <name>",
    summary: "List the tables of a schema, the schemas of a catalog, or the catalogs",
    flags: formatFlags,
    examples: ["tables uc://main.sales", "tables uc:// --profile work", "tables glue://sales"],
    load: async () => (await import("../commands/names.ts")).tables,
  },
  {
    usage: "register <name> <location>",
    summary: "Give a name in a catalog to a table that exists",
    flags: jsonFlag,
    examples: ["register glue://sales.orders s3://lake/orders"],
    load: async () => (await import("../commands/names.ts")).register,
  },
  {
    usage: "drop <name>",
    summary: "Take a table out of its catalog",
    details: "An external table's files stay. The catalog deletes those of a managed table.",
    flags: (command) => jsonFlag(command.option("--if-exists", "do nothing if there is no such table")),
    examples: ["drop uc://main.sales.trial"],
    load: async () => (await import("../commands/names.ts")).drop,
  },
];

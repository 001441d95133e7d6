import { columnToValues, decodeUtf8 } from "@varve/columnar";
import { FileBatch, parseActions, statsWithDeletions, TableConfig } from "@varve/delta-protocol";
import { createTable, openTable, type Table, verifyTable } from "@varve/table";
import { mutateJson } from "./mutate.ts";
import { COLUMN_NAMES, sampleBatch } from "./samples.ts";
import { optionsFor, sampleTable, storeOf } from "./tables.ts";
import { DATA_CODES, type Target } from "./target.ts";

const WHERE = "i > 0 AND b AND s < 'z' AND wide < 0 AND ts > '2000-01-01' AND st.a IS NOT NULL";

const USES: readonly ((table: Table) => Promise<unknown>)[] = [
  (table) => table.scan().toArray(),
  (table) => table.scan({ where: WHERE }).toArray(),
  (table) => table.count(),
  (table) => table.history(),
  (table) => table.describe(),
  (table) => table.changes({ from: 0 }).toArray(),
  (table) => table.checkpoint(),
  (table) => table.delete({ where: "s = 'név 2'" }),
  (table) => table.optimize({ purge: true }),
  (table) => table.restore({ version: 0 }),
  (table) => table.vacuum(),
];

/** Commits and checksums, with the schemas and statistics inside them, as the table's operations meet them. */
export const log: Target = {
  codes: [
    ...DATA_CODES,
    "INVALID_PROPERTY",
    "INVALID_SCHEMA",
    "UNKNOWN_COLUMN",
    "DATATYPE_MISMATCH",
    "SYNTAX_ERROR",
    // A damaged schema can make the condition senseless, and a damaged file's action cannot be logged again.
    "CAST_INVALID_INPUT",
    "INVALID_COMMIT",
    "FILE_NOT_FOUND",
    "PATH_OUTSIDE_TABLE",
    "INVALID_KEY",
    "CHANGE_FEED_DISABLED",
    "SCHEMA_CHANGED",
    "TABLE_REPLACED",
  ],
  quickCases: 200,
  async prepare() {
    const objects = await sampleTable();
    const commits = [...objects.keys()].filter((key) => key.endsWith(".json"));
    const checksum = [...objects.keys()].findLast((key) => key.endsWith(".crc"))!;
    return (random) => {
      const key = random.pick([...commits, ...commits, checksum]);
      const input = mutateJson(random, decodeUtf8(objects.get(key)!));
      const use = random.chance(0.1) ? undefined : random.pick(USES);
      const run = async (): Promise<unknown> => {
        const options = optionsFor(await storeOf(new Map([...objects, [key, new TextEncoder().encode(input)]])));
        return use ? use(await openTable("t", options)) : verifyTable("t", { ...options, deep: true });
      };
      return { input, run };
    };
  },
};

/** Statistics are only hints, so no text at all may make reading them fail. */
export const statistics: Target = {
  codes: [],
  quickCases: 1000,
  async prepare() {
    const store = await storeOf(new Map());
    await createTable("t", { ...optionsFor(store), data: [sampleBatch()] });
    const actions = parseActions(await store.get(`t/_delta_log/${"0".repeat(20)}.json`));
    const { protocol, metaData, add } = Object.assign({}, ...actions);
    const config = new TableConfig(protocol, metaData);
    const paths = [...COLUMN_NAMES.map((name) => [name]), ["st", "a"]];
    return (random) => {
      const input = mutateJson(random, add.stats).toWellFormed();
      const run = (): void => {
        const files = FileBatch.fromAdds([add, { ...add, stats: input }]);
        for (const path of paths) {
          const { min, max } = files.bounds(config, path);
          for (const bound of [min, max]) columnToValues(bound);
        }
        statsWithDeletions({ stats: input }, 40);
      };
      return { input, run };
    };
  },
};

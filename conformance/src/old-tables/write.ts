import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { packageAt } from "../releases.ts";
import { FEATURE_LIST, FEATURE_TABLES, SCHEMA, stepsOf } from "./catalogue.ts";

type Varve = Pick<typeof import("@varve/table"), "createTable"> &
  Pick<typeof import("@varve/delta-protocol"), "supportedFeatures">;

export async function varveAt(revision: string): Promise<Varve> {
  const load = async (name: string) => import(await packageAt(revision, name));
  return { ...(await load("delta-protocol")), ...(await load("table")) };
}

/** Writes each table of the catalogue that this Varve has the feature for, into a folder of the feature's name. */
export async function writeFeatureTables({ createTable, supportedFeatures }: Varve, folder: string): Promise<void> {
  const known = Object.entries(FEATURE_TABLES).filter(([feature]) =>
    supportedFeatures().some((name) => name === feature),
  );
  await mkdir(folder, { recursive: true });
  await writeFile(join(folder, FEATURE_LIST), JSON.stringify(known.map(([feature]) => feature)));
  for (const [feature, { options, change }] of known) {
    const table = await createTable(join(folder, feature), { schema: SCHEMA, fsync: false, ...options });
    for (const [index, step] of stepsOf(feature).entries()) {
      await step.run(table);
      if (index === 1) await table.checkpoint();
    }
    await change?.(table);
  }
}

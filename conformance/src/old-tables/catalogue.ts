import type { CreateOptions, Row, Table } from "@varve/table";

/** A small table that uses one feature. Old commits run `change`, so it keeps to calls that they have. */
export interface FeatureTable {
  readonly options?: CreateOptions;
  /** Runs after `COMMON_STEPS`. */
  readonly change?: (table: Table) => Promise<unknown>;
  /** What a row of the latest version holds beyond, or in place of, `id` and `city`. */
  readonly finalRow?: (row: City) => Row;
}

export type City = { readonly id: number; readonly city: string | null };

const CITIES = ["São Paulo/50% #1?", "New York", null];
const city = (id: number): City => ({ id, city: CITIES[id % CITIES.length]! });

/** The file that names the tables of a folder, since an old commit lacks the later features. */
export const FEATURE_LIST = "features.json";

export const DOMAIN = { domain: "app.cursor", configuration: '{"at":17}', removed: false };

export const SCHEMA = "id int, city string";

/** What every table goes through, and the rows that it holds after each step. */
const COMMON_STEPS: readonly { run(table: Table): Promise<unknown>; removes?: true; rows: City[] }[] = [
  { run: (table) => table.append([0, 1, 2, 3].map(city)), rows: [0, 1, 2, 3].map(city) },
  { run: (table) => table.append([4, 5].map(city)), rows: [0, 1, 2, 3, 4, 5].map(city) },
  { run: (table) => table.delete({ where: "id = 3" }), removes: true, rows: [0, 1, 2, 4, 5].map(city) },
];

const INVARIANT = new Map([["delta.invariants", '{"expression":{"expression":"id < 10"}}']]);
const WITH_INVARIANT: CreateOptions["schema"] = {
  fields: [
    { name: "id", type: { kind: "int32" }, nullable: false, metadata: INVARIANT },
    { name: "city", type: { kind: "string" }, nullable: true },
  ],
};

const enabling = (name: string, value = "true"): FeatureTable => ({ options: { properties: { [name]: value } } });
const supporting = (feature: string): FeatureTable => enabling(`delta.feature.${feature}`, "supported");

function withColumn(type: string, options: CreateOptions, extraOf: (id: number) => Row[string]): FeatureTable {
  return {
    options: { schema: `${SCHEMA}, extra ${type}`, ...options },
    finalRow: (row) => ({ ...row, extra: extraOf(row.id) }),
  };
}

function withValue(type: string, literal: string, value: Row[string]): FeatureTable {
  const change = (table: Table): Promise<unknown> => table.update({ set: { extra: literal }, where: "true" });
  return { ...withColumn(type, {}, () => value), change };
}

/** By the name of the feature that each table's protocol must support. */
export const FEATURE_TABLES: Readonly<Record<string, FeatureTable>> = {
  appendOnly: enabling("delta.appendOnly"),
  invariants: { options: { schema: WITH_INVARIANT, partitionBy: ["city"] } },
  checkConstraints: { options: { constraints: { known: "id >= 0" } } },
  changeDataFeed: enabling("delta.enableChangeDataFeed"),
  generatedColumns: withColumn("int", { columns: { extra: { generatedAs: "id * 2" } } }, (id) => id * 2),
  columnMapping: {
    options: { properties: { "delta.columnMapping.mode": "id" }, partitionBy: ["city"] },
    change: (table) => table.renameColumn("city", "home town"),
    finalRow: ({ id, city }) => ({ id, "home town": city }),
  },
  identityColumns: withColumn("long", { columns: { extra: { identity: { start: 10 } } } }, (id) => BigInt(10 + id)),
  allowColumnDefaults: withColumn(
    "string",
    { columns: { extra: { default: "'none'" } }, properties: { "delta.feature.allowColumnDefaults": "supported" } },
    () => "none",
  ),
  checkpointProtection: supporting("checkpointProtection"),
  clustering: { options: { clusterBy: ["id", "city"] }, change: (table) => table.optimize() },
  deletionVectors: enabling("delta.enableDeletionVectors"),
  domainMetadata: {
    ...supporting("domainMetadata"),
    async change(table) {
      const transaction = await table.transaction();
      transaction.stage({ domainMetadata: DOMAIN });
      return transaction.commit({ operation: "Manual Update" });
    },
  },
  icebergCompatV1: enabling("delta.enableIcebergCompatV1"),
  icebergCompatV2: {
    options: {
      properties: { "delta.enableIcebergCompatV2": "true", "delta.universalFormat.enabledFormats": "iceberg" },
    },
  },
  icebergCompatV3: enabling("delta.enableIcebergCompatV3"),
  materializePartitionColumns: {
    options: { properties: { "delta.feature.materializePartitionColumns": "supported" }, partitionBy: ["city"] },
  },
  inCommitTimestamp: enabling("delta.enableInCommitTimestamps"),
  rowTracking: enabling("delta.enableRowTracking"),
  timestampNtz: withValue("timestamp_ntz", "TIMESTAMP_NTZ '9999-12-31 23:59:59.999999'", "9999-12-31T23:59:59.999999"),
  typeWidening: {
    ...enabling("delta.enableTypeWidening"),
    change: (table) => table.alterColumn("id", { type: "long" }),
    finalRow: (row) => ({ ...row, id: BigInt(row.id) }),
  },
  v2Checkpoint: enabling("delta.checkpointPolicy", "v2"),
  vacuumProtocolCheck: supporting("vacuumProtocolCheck"),
  variantShredding: supporting("variantShredding"),
  variantType: {
    options: { schema: `${SCHEMA}, extra variant` },
    change: (table) =>
      table.merge([{ id: 0, extra: { a: ["x", null] } }], {
        on: "target.id = source.id",
        sourceSchema: "id int, extra variant",
        whenMatched: [{ update: { extra: "source.extra" } }],
      }),
    finalRow: (row) => ({ ...row, extra: row.id === 0 ? { a: ["x", null] } : null }),
  },
};

export function stepsOf(feature: string): typeof COMMON_STEPS {
  return COMMON_STEPS.filter(({ removes }) => !(removes && feature === "appendOnly"));
}

import type { ColumnPath } from "@varve/columnar";
import { invalidProperty } from "../errors.ts";

const DAY = 86_400_000;

const UNIT_MILLIS = new Map([
  ["week", 7 * DAY],
  ["day", DAY],
  ["hour", 3_600_000],
  ["minute", 60_000],
  ["second", 1000],
  ["millisecond", 1],
  ["microsecond", 0.001],
]);

/** Milliseconds in `interval 1 week`, `7 days` or `1 day 12 hours`. Months and years have no fixed length. */
export function parseInterval(text: string): number | undefined {
  const words = text.trim().toLowerCase().split(/\s+/);
  if (words[0] === "interval") words.shift();
  if (words.length === 0 || words.length % 2 === 1) return undefined;
  let millis = 0;
  for (let at = 0; at < words.length; at += 2) {
    const unit = UNIT_MILLIS.get(words[at + 1]!.replace(/s$/, ""));
    if (unit === undefined || !(unit === 1000 ? /^\+?\d+(?:\.\d+)?$/ : /^\+?\d+$/).test(words[at]!)) return undefined;
    millis += Number(words[at]) * unit;
  }
  return millis <= Number.MAX_SAFE_INTEGER ? Math.floor(millis) : undefined;
}

/** Column names separated by commas, with dots between their parts and backticks around odd ones. */
function parseColumnList(text: string): ColumnPath[] | undefined {
  if (text.trim() === "") return [];
  const part = /\s*(?:`((?:[^`]|``)*)`|([^\s.,`]+))\s*([.,]|$)/y;
  const paths: string[][] = [[]];
  for (let match = part.exec(text); match !== null; match = part.exec(text)) {
    paths.at(-1)!.push(match[2] ?? match[1]!.replaceAll("``", "`"));
    if (match[3] === "") return paths;
    if (match[3] === ",") paths.push([]);
  }
  return undefined;
}

interface Kind<T> {
  readonly expected: string;
  readonly parse: (text: string) => T | undefined;
}

const BOOLEAN: Kind<boolean> = {
  expected: "true or false",
  parse: (text) => (/^(?:true|false)$/i.test(text) ? text.length === 4 : undefined),
};
const INTERVAL: Kind<number> = { expected: 'an interval such as "7 days", in weeks or less', parse: parseInterval };
const TEXT: Kind<string> = { expected: "text", parse: (text) => text };
const COLUMNS: Kind<readonly ColumnPath[]> = { expected: "column names and commas", parse: parseColumnList };
const FORMATS: Kind<readonly string[]> = {
  expected: "iceberg, hudi or both, or empty",
  parse: (text) => {
    const formats = text.toLowerCase().match(/[^\s,]+/g) ?? [];
    return formats.every((format) => format === "iceberg" || format === "hudi") ? formats : undefined;
  },
};
const PAGE_VERSION: Kind<1 | 2> = {
  expected: "1.0.0 or 2.x.y",
  parse: (text) => (text === "1.0.0" ? 1 : /^2\.\d+\.\d+$/.test(text) ? 2 : undefined),
};
const BYTES: Kind<number> = {
  expected: 'a size such as "104857600" or "100mb"',
  parse: (text) => {
    const match = /^([1-9]\d{0,14})\s*(?:([kmg])b?|b)?$/i.exec(text);
    return match ? Number(match[1]) * 1024 ** " kmg".indexOf(match[2]?.toLowerCase() ?? " ") : undefined;
  },
};

function integerFrom(least: number): Kind<number> {
  return {
    expected: `a whole number from ${least}`,
    parse: (text) => (/^[+-]?\d{1,15}$/.test(text) && Number(text) >= least ? Number(text) : undefined),
  };
}

function oneOf<const T extends string>(...choices: T[]): Kind<T> {
  return {
    expected: `one of ${choices.join(", ")}`,
    parse: (text) => choices.find((choice) => choice.toLowerCase() === text.toLowerCase()),
  };
}

interface Definition<T> extends Kind<T> {
  readonly fallback: T;
}

function define<T>(kind: Kind<T>): Definition<T | undefined>;
function define<T>(kind: Kind<T>, fallback: NoInfer<T>): Definition<T>;
function define<T>(kind: Kind<T>, fallback?: T): Definition<T | undefined> {
  return { ...kind, fallback };
}

const DEFINITIONS = {
  "delta.appendOnly": define(BOOLEAN, false),
  "delta.autoOptimize": define(BOOLEAN),
  "delta.autoOptimize.autoCompact": define(oneOf("true", "false", "auto", "legacy"), "false"),
  "delta.autoOptimize.optimizeWrite": define(BOOLEAN, false),
  "delta.castIcebergTimeType": define(BOOLEAN),
  "delta.checkpoint.writeStatsAsJson": define(BOOLEAN, true),
  "delta.checkpoint.writeStatsAsStruct": define(BOOLEAN, false),
  "delta.checkpointInterval": define(integerFrom(1), 10),
  "delta.checkpointPolicy": define(oneOf("classic", "v2"), "classic"),
  "delta.checkpointRetentionDuration": define(INTERVAL, 2 * DAY),
  "delta.columnMapping.maxColumnId": define(integerFrom(0), 0),
  "delta.columnMapping.mode": define(oneOf("none", "name", "id"), "none"),
  "delta.compatibility.symlinkFormatManifest.enabled": define(BOOLEAN, false),
  "delta.dataSkippingNumIndexedCols": define(integerFrom(-1), 32),
  "delta.dataSkippingStatsColumns": define(COLUMNS),
  "delta.dataSkippingStringPrefixLength": define(integerFrom(0), 32),
  "delta.deletedFileRetentionDuration": define(INTERVAL, 7 * DAY),
  "delta.dropFeatureTruncateHistory.retentionDuration": define(INTERVAL, DAY),
  "delta.enableChangeDataCapture": define(BOOLEAN, false),
  "delta.enableChangeDataFeed": define(BOOLEAN, false),
  "delta.enableDeletionVectors": define(BOOLEAN, false),
  "delta.enableExpiredLogCleanup": define(BOOLEAN, true),
  "delta.enableFullRetentionRollback": define(BOOLEAN),
  "delta.enableIcebergCompatV1": define(BOOLEAN, false),
  "delta.enableIcebergCompatV2": define(BOOLEAN, false),
  "delta.enableIcebergCompatV3": define(BOOLEAN, false),
  "delta.enableInCommitTimestamps": define(BOOLEAN, false),
  "delta.enableMaterializePartitionColumnsFeature": define(BOOLEAN, false),
  "delta.enableRowTracking": define(BOOLEAN, false),
  "delta.enableTypeWidening": define(BOOLEAN, false),
  "delta.enableVariantShredding": define(BOOLEAN, false),
  "delta.ignoreIcebergBucketPartition": define(BOOLEAN),
  "delta.ignoreProtocolDefaults": define(BOOLEAN),
  "delta.inCommitTimestampEnablementTimestamp": define(integerFrom(0)),
  "delta.inCommitTimestampEnablementVersion": define(integerFrom(0)),
  "delta.isolationLevel": define(oneOf("Serializable", "WriteSerializable", "SnapshotIsolation"), "Serializable"),
  "delta.logCompactionInterval": define(integerFrom(2)),
  "delta.logRetentionDuration": define(INTERVAL, 30 * DAY),
  "delta.parquet.compression.codec": define(oneOf("uncompressed", "none", "snappy", "gzip", "lz4", "lz4_raw", "zstd")),
  "delta.parquet.format.version": define(PAGE_VERSION, 1),
  "delta.parquet.vorder.default": define(BOOLEAN),
  "delta.parquet.vorder.enabled": define(BOOLEAN),
  "delta.randomPrefixLength": define(integerFrom(1), 2),
  "delta.randomizeFilePrefixes": define(BOOLEAN, false),
  "delta.requireCheckpointProtectionBeforeVersion": define(integerFrom(0), 0),
  "delta.rowTracking.materializedRowCommitVersionColumnName": define(TEXT),
  "delta.rowTracking.materializedRowIdColumnName": define(TEXT),
  "delta.rowTrackingSuspended": define(BOOLEAN, false),
  "delta.sampleRetentionDuration": define(INTERVAL),
  "delta.setTransactionRetentionDuration": define(INTERVAL),
  "delta.targetFileSize": define(BYTES),
  "delta.targetFileSize.adaptive.enabled": define(BOOLEAN),
  "delta.tuneFileSizesForRewrites": define(BOOLEAN),
  "delta.universalFormat.enabledFormats": define(FORMATS, []),
  "delta.universalFormat.iceberg.atomicConversion.supported": define(BOOLEAN),
  "delta.writePartitionColumnsToParquet": define(BOOLEAN),
};

/** What earlier releases of Spark called a property. That counts where today's name is not set. */
const OLD_NAMES: Partial<Record<PropertyName, string>> = {
  "delta.enableChangeDataFeed": "delta.enableChangeDataCapture",
  "delta.enableInCommitTimestamps": "delta.enableInCommitTimestamps-preview",
  "delta.inCommitTimestampEnablementTimestamp": "delta.inCommitTimestampEnablementTimestamp-preview",
  "delta.inCommitTimestampEnablementVersion": "delta.inCommitTimestampEnablementVersion-preview",
};

export type PropertyName = keyof typeof DEFINITIONS;
/** Durations are in milliseconds and sizes in bytes. */
export type PropertyValue<Name extends PropertyName> = (typeof DEFINITIONS)[Name]["fallback"];

function isPropertyName(name: string): name is PropertyName {
  return Object.hasOwn(DEFINITIONS, name);
}

/** The usual spelling of a property that Varve knows. */
export function propertyNamed(name: string): PropertyName | undefined {
  return Object.keys(DEFINITIONS)
    .filter(isPropertyName)
    .find((known) => known.toLowerCase() === name.toLowerCase());
}

export function readProperty<Name extends PropertyName>(
  configuration: ReadonlyMap<string, string>,
  name: Name,
): PropertyValue<Name> {
  const { parse, fallback, expected } = DEFINITIONS[name];
  const key = configuration.has(name) ? name : (OLD_NAMES[name] ?? name);
  const text = configuration.get(key);
  if (text === undefined) return fallback;
  const value = parse(text);
  if (value === undefined) throw invalidProperty(key, `is ${JSON.stringify(text)}, but must be ${expected}`);
  return value;
}

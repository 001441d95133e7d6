import { VarveError } from "@varve/base";
import type { Protocol } from "../actions/types.ts";
import { corruptLog } from "../errors.ts";

interface FeatureRule {
  /** Readers must know the feature too. */
  readonly reader?: true;
  /** The writer version that implies it, in protocols without lists of features. */
  readonly since?: number;
  readonly needs?: string;
}

const FEATURES = {
  appendOnly: { since: 2 },
  invariants: { since: 2 },
  checkConstraints: { since: 3 },
  changeDataFeed: { since: 4 },
  generatedColumns: { since: 4 },
  columnMapping: { since: 5, reader: true },
  identityColumns: { since: 6 },
  allowColumnDefaults: {},
  catalogManaged: { reader: true, needs: "inCommitTimestamp" },
  checkpointProtection: {},
  clustering: { needs: "domainMetadata" },
  deletionVectors: { reader: true },
  domainMetadata: {},
  icebergCompatV1: { needs: "columnMapping" },
  icebergCompatV2: { needs: "columnMapping" },
  icebergCompatV3: { needs: "columnMapping" },
  inCommitTimestamp: {},
  materializePartitionColumns: {},
  rowTracking: { needs: "domainMetadata" },
  timestampNtz: { reader: true },
  typeWidening: { reader: true },
  v2Checkpoint: { reader: true },
  vacuumProtocolCheck: { reader: true },
  variantShredding: { reader: true, needs: "variantType" },
  variantType: { reader: true },
} as const satisfies Record<string, FeatureRule>;

/** The table features that Varve reads and writes. */
export type Feature = keyof typeof FEATURES;

const PREVIEWED: readonly string[] = ["typeWidening", "variantType", "variantShredding", "inCommitTimestamp"];

function isFeature(name: string): name is Feature {
  return Object.hasOwn(FEATURES, name);
}

function ruleOf(feature: Feature): FeatureRule {
  return FEATURES[feature];
}

export function concernsReaders(feature: Feature): boolean {
  return ruleOf(feature).reader === true;
}

/** A feature of the protocol that cannot do without this one. */
export function dependentOf(protocol: Protocol, feature: Feature): Feature | undefined {
  return [...featuresOf(protocol)].find((other) => ruleOf(other).needs === feature);
}

export function supportedFeatures(): Feature[] {
  return Object.keys(FEATURES).filter(isFeature);
}

/** The feature that a name in a protocol stands for, if Varve knows it. Spark ignores case here. */
export function featureNamed(name: string): Feature | undefined {
  const lower = name.toLowerCase();
  return supportedFeatures().find(
    (feature) =>
      lower === feature.toLowerCase() || (PREVIEWED.includes(feature) && lower === `${feature.toLowerCase()}-preview`),
  );
}

function listedFeatures(protocol: Protocol): string[] {
  return [...new Set([...(protocol.readerFeatures ?? []), ...(protocol.writerFeatures ?? [])])];
}

/** The known features that a protocol lists, or implies by its versions. */
export function featuresOf(protocol: Protocol): Set<Feature> {
  const { minReaderVersion, minWriterVersion } = protocol;
  const features = new Set<Feature>();
  for (const feature of supportedFeatures()) {
    const { since = Infinity, reader } = ruleOf(feature);
    if (!reader && since <= minWriterVersion && minWriterVersion < 7) features.add(feature);
  }
  if (minReaderVersion === 2) features.add("columnMapping");
  for (const name of listedFeatures(protocol)) {
    const feature = featureNamed(name);
    if (feature !== undefined) features.add(feature);
  }
  return features;
}

/** The one place that decides whether Varve may read a table, or write to it (checkpoints and VACUUM included). */
export function checkProtocol(protocol: Protocol, access: "read" | "write"): void {
  const { minReaderVersion, minWriterVersion, readerFeatures, writerFeatures } = protocol;
  const writing = access === "write";
  const refuse = (need: string, remedy: string, features: readonly string[] = []): VarveError =>
    new VarveError("UNSUPPORTED_FEATURE", `Varve cannot ${access} this table, which needs ${need}. ${remedy}.`, {
      access,
      features,
      feature: features[0],
      minReaderVersion,
      minWriterVersion,
    });
  const otherEngine = `Use an engine that supports it${writing ? "; reading may still work" : ""}`;
  if (minReaderVersion < 1 || minReaderVersion > 3) throw refuse(`reader version ${minReaderVersion}`, otherEngine);
  if (minReaderVersion === 3 && (readerFeatures === undefined || minWriterVersion < 7)) {
    throw corruptLog("reader version 3 needs a list of reader features, and writer version 7");
  }
  if (writing && (minWriterVersion < 1 || minWriterVersion > 7)) {
    throw refuse(`writer version ${minWriterVersion}`, otherEngine);
  }
  if (writing && minWriterVersion === 7 && writerFeatures === undefined) {
    throw corruptLog("writer version 7 needs a list of writer features");
  }
  const unknown = (writing ? listedFeatures(protocol) : (readerFeatures ?? [])).filter((name) => !featureNamed(name));
  if (unknown.length === 0) return;
  throw refuse(`the feature${unknown.length > 1 ? "s" : ""} ${unknown.join(", ")}`, otherEngine, unknown);
}

/** Versions that a protocol must reach, whatever its features. */
export interface MinimumVersions {
  readonly reader?: number | undefined;
  readonly writer?: number | undefined;
}

/** The lowest protocol that supports all that `protocol` does, and `wanted`. The same object if that is enough. */
export function upgradeProtocol(
  protocol: Protocol,
  wanted: Iterable<Feature>,
  minimum: MinimumVersions = {},
): Protocol {
  const present = featuresOf(protocol);
  const added = new Set<Feature>();
  for (const feature of wanted) {
    for (const name of [ruleOf(feature).needs ?? feature, feature]) {
      if (isFeature(name) && !present.has(name)) added.add(name);
    }
  }
  let reader = Math.max(protocol.minReaderVersion, minimum.reader ?? 1);
  let writer = Math.max(protocol.minWriterVersion, minimum.writer ?? 1);
  if (added.size === 0 && reader === protocol.minReaderVersion && writer === protocol.minWriterVersion) return protocol;
  if (reader === 2 && !present.has("columnMapping")) added.add("columnMapping");
  for (const feature of added) {
    const rule = ruleOf(feature);
    writer = Math.max(writer, rule.since ?? 7);
    if (rule.reader) reader = Math.max(reader, rule.since === undefined ? 3 : 2);
  }
  if (reader < 3 && writer < 7) return { minReaderVersion: reader, minWriterVersion: writer };
  // Names keep their spelling. Implied features are all listed, since an old version may have used any of them.
  const names = listedFeatures(protocol);
  for (const feature of [...present, ...added]) {
    if (!names.some((name) => featureNamed(name) === feature)) names.push(feature);
  }
  const forReaders = (name: string): boolean => {
    const feature = featureNamed(name);
    return feature === undefined ? (protocol.readerFeatures?.includes(name) ?? false) : ruleOf(feature).reader === true;
  };
  return {
    minReaderVersion: reader,
    minWriterVersion: 7,
    readerFeatures: reader === 3 ? names.filter(forReaders) : undefined,
    writerFeatures: names,
  };
}

/** The lowest protocol with every feature of this one but one. It has plain versions where those imply just as much. */
export function downgradeProtocol(protocol: Protocol, dropped: Feature): Protocol {
  const kept = [...featuresOf(protocol)].filter((feature) => feature !== dropped);
  const plain = upgradeProtocol({ minReaderVersion: 1, minWriterVersion: 1 }, kept);
  if (plain.minWriterVersion < 7 && featuresOf(plain).size === kept.length) return plain;
  const spelled = (feature: Feature): string =>
    listedFeatures(protocol).find((name) => featureNamed(name) === feature) ?? feature;
  const forReaders = kept.filter(concernsReaders);
  const reader = forReaders.some((feature) => feature !== "columnMapping") ? 3 : forReaders.length + 1;
  return {
    minReaderVersion: reader,
    minWriterVersion: 7,
    readerFeatures: reader === 3 ? forReaders.map(spelled) : undefined,
    writerFeatures: kept.map(spelled),
  };
}

import { VarveError } from "@varve/base";
import { type ColumnPath, type Field, findField, type Schema } from "@varve/columnar";
import type { MetaData, PartitionValues, Protocol } from "../actions/types.ts";
import { corruptLog } from "../errors.ts";
import { withoutVoid } from "../schema/delta-schema.ts";
import { parseSchemaString } from "../schema/json.ts";
import { FIELD_KEYS } from "../schema/keys.ts";
import { type MappingMode, physicalSchemaOf } from "../schema/mapping.ts";
import { allFields, fieldsAlong, startsWithPath } from "../schema/walk.ts";
import { checkTypeChanges } from "../schema/widening.ts";
import {
  type ColumnFormula,
  type Constraint,
  columnFormulas,
  constraintsOf,
  type IdentityColumn,
  identityColumnsOf,
  invariantsOf,
  type LengthLimit,
  lengthLimitsOf,
} from "./column-rules.ts";
import { checkProtocol, type Feature, featuresOf } from "./features.ts";
import { type PropertyName, type PropertyValue, readProperty } from "./properties.ts";

/** A column that files carry statistics for. An array, a map or a variant is one such column. */
export interface StatsColumn {
  readonly field: Field;
  readonly path: ColumnPath;
  readonly physicalPath: ColumnPath;
}

/** The features that do nothing until a property turns them on. */
export const FEATURE_SWITCHES = {
  appendOnly: "delta.appendOnly",
  changeDataFeed: "delta.enableChangeDataFeed",
  deletionVectors: "delta.enableDeletionVectors",
  icebergCompatV1: "delta.enableIcebergCompatV1",
  icebergCompatV2: "delta.enableIcebergCompatV2",
  icebergCompatV3: "delta.enableIcebergCompatV3",
  inCommitTimestamp: "delta.enableInCommitTimestamps",
  materializePartitionColumns: "delta.enableMaterializePartitionColumnsFeature",
  rowTracking: "delta.enableRowTracking",
  typeWidening: "delta.enableTypeWidening",
  variantShredding: "delta.enableVariantShredding",
} as const satisfies Partial<Record<Feature, PropertyName>>;

/**
 * All that a table's protocol and metadata say. It exists only for a table that Varve can read.
 * What matters only to writers is parsed on first use, so that a bad property does not stop a scan.
 */
export class TableConfig {
  readonly protocol: Protocol;
  readonly metaData: MetaData;
  readonly schema: Schema;
  readonly mappingMode: MappingMode;
  /** The same shape as `schema`, with physical names, and field ids where columns are mapped. */
  readonly physicalSchema: Schema;
  /** Fields of `schema`, in partition order. */
  readonly partitionFields: readonly Field[];
  readonly #features: ReadonlySet<Feature>;
  #statsColumns: readonly StatsColumn[] | undefined;
  #fileSchema: Schema | undefined;
  #partitionKeys: readonly string[] | undefined;
  #writable = false;

  /** @throws {VarveError} UNSUPPORTED_FEATURE if Varve cannot read the table. */
  constructor(protocol: Protocol, metaData: MetaData) {
    checkProtocol(protocol, "read");
    const { provider } = metaData.format;
    if (provider.toLowerCase() !== "parquet") {
      const message = `The table's files are in the format "${provider}", and Varve reads only Parquet.`;
      throw new VarveError("UNSUPPORTED_FEATURE", message, { provider });
    }
    this.protocol = protocol;
    this.metaData = metaData;
    this.#features = featuresOf(protocol);
    this.schema = parseSchemaString(metaData.schemaString);
    checkTypeChanges(this.schema);
    this.mappingMode = this.supports("columnMapping") ? this.property("delta.columnMapping.mode") : "none";
    this.physicalSchema = physicalSchemaOf(this.schema, this.mappingMode);
    this.partitionFields = metaData.partitionColumns.map((column) => {
      const field = this.schema.fields[findField(this.schema.fields, column)];
      if (field === undefined) throw corruptLog(`partition column "${column}" is not in the schema`, { column });
      return field;
    });
  }

  /** @throws {VarveError} UNSUPPORTED_FEATURE if Varve may not commit, checkpoint, clean up or vacuum. */
  checkWritable(): void {
    if (!this.#writable) checkProtocol(this.protocol, "write");
    this.#writable = true;
  }

  /** Whether the protocol has the feature, under any of its spellings. */
  supports(feature: Feature): boolean {
    return this.#features.has(feature);
  }

  /** Whether the protocol has the feature and its property turns it on. */
  isEnabled(feature: keyof typeof FEATURE_SWITCHES): boolean {
    return this.supports(feature) && this.property(FEATURE_SWITCHES[feature]);
  }

  /** A property's value, or its default. Throws INVALID_PROPERTY if the stored text makes no sense. */
  property<Name extends PropertyName>(name: Name): PropertyValue<Name> {
    return readProperty(this.metaData.configuration, name);
  }

  /** The names that data files, statistics and partition values use for a column. Throws UNKNOWN_COLUMN. */
  physicalPath(path: ColumnPath): ColumnPath {
    return fieldsAlong(this.schema, path).map(({ name, metadata }) => {
      const physicalName = this.mappingMode === "none" ? name : metadata?.get(FIELD_KEYS.physicalName);
      return typeof physicalName === "string" ? physicalName : name;
    });
  }

  /** A file with one partition value under each column's own key. Some writers use another case, or leave out a null. */
  withPartitionKeys<File extends { readonly partitionValues: PartitionValues }>(file: File): File {
    this.#partitionKeys ??= this.partitionFields.map(({ name }) => this.physicalPath([name])[0]!);
    const logged = file.partitionValues;
    if (this.#partitionKeys.every((key) => logged.has(key))) return file;
    const spelling = (key: string): string =>
      logged.has(key) ? key : ([...logged.keys()].find((other) => other.toLowerCase() === key.toLowerCase()) ?? key);
    const partitionValues = new Map(this.#partitionKeys.map((key) => [key, logged.get(spelling(key)) ?? null]));
    return { ...file, partitionValues };
  }

  /** The column that a physical path stands for, unless it was dropped. */
  logicalPath(physicalPath: ColumnPath): ColumnPath | undefined {
    const index = allFields(this.physicalSchema).findIndex(
      ({ path }) => path.length === physicalPath.length && startsWithPath(path, physicalPath),
    );
    return allFields(this.schema)[index]?.path;
  }

  /** What a data file holds: `physicalSchema` without partition and void columns. Throws if that loses data. */
  get fileSchema(): Schema {
    const isStored = (_: Field, index: number): boolean => !this.partitionFields.includes(this.schema.fields[index]!);
    this.#fileSchema ??= withoutVoid({ fields: this.physicalSchema.fields.filter(isStored) });
    return this.#fileSchema;
  }

  /** The version of Iceberg compatibility that its files must keep to, if any. */
  get icebergCompat(): 1 | 2 | 3 | undefined {
    return ([1, 2, 3] as const).find((version) => this.isEnabled(`icebergCompatV${version}`));
  }

  /** Whether Iceberg metadata is to follow each commit. */
  get hasUniForm(): boolean {
    return this.property("delta.universalFormat.enabledFormats").includes("iceberg");
  }

  /** Whether data files must hold the partition columns too, after those of `fileSchema`. */
  get storesPartitionColumns(): boolean {
    return (
      this.icebergCompat !== undefined ||
      this.supports("materializePartitionColumns") ||
      this.property("delta.enableMaterializePartitionColumnsFeature") ||
      this.property("delta.writePartitionColumnsToParquet") === true
    );
  }

  get constraints(): readonly Constraint[] {
    return constraintsOf(this.metaData.configuration);
  }

  /** Named after their columns. */
  get invariants(): readonly Constraint[] {
    return invariantsOf(this.schema);
  }

  get generatedColumns(): readonly ColumnFormula[] {
    return this.supports("generatedColumns") ? columnFormulas(this.schema, FIELD_KEYS.generation) : [];
  }

  get defaultColumns(): readonly ColumnFormula[] {
    return this.supports("allowColumnDefaults") ? columnFormulas(this.schema, FIELD_KEYS.default) : [];
  }

  get identityColumns(): readonly IdentityColumn[] {
    return this.supports("identityColumns") ? identityColumnsOf(this.schema) : [];
  }

  /** Spark's `char` and `varchar` columns, which the log calls strings. */
  get lengthLimits(): readonly LengthLimit[] {
    return lengthLimitsOf(this.schema);
  }

  get statsColumns(): readonly StatsColumn[] {
    if (this.#statsColumns !== undefined) return this.#statsColumns;
    const leaves = allFields({
      fields: this.schema.fields.filter((field) => !this.partitionFields.includes(field)),
    }).filter(({ field, repeated }) => !repeated && field.type.kind !== "struct");
    const named = this.property("delta.dataSkippingStatsColumns");
    const count = this.property("delta.dataSkippingNumIndexedCols");
    const chosen = named
      ? leaves.filter(({ path }) => named.some((prefix) => startsWithPath(path, prefix)))
      : leaves.slice(0, count < 0 ? undefined : count);
    this.#statsColumns = chosen.map(({ field, path }) => ({ field, path, physicalPath: this.physicalPath(path) }));
    return this.#statsColumns;
  }

  /** Whether new files are owed row ids, which starts before row tracking is enabled. */
  get assignsRowIds(): boolean {
    return this.supports("rowTracking") && !this.property("delta.rowTrackingSuspended");
  }

  /** The hidden columns in which rewritten rows keep their identity. Undefined unless row tracking is enabled. */
  get rowTrackingColumns(): { readonly rowId: string; readonly rowCommitVersion: string } | undefined {
    if (!this.isEnabled("rowTracking")) return undefined;
    const rowId = this.property("delta.rowTracking.materializedRowIdColumnName");
    const rowCommitVersion = this.property("delta.rowTracking.materializedRowCommitVersionColumnName");
    if (rowId === undefined || rowCommitVersion === undefined) {
      throw corruptLog("row tracking is enabled, but its hidden columns have no names");
    }
    return { rowId, rowCommitVersion };
  }

  /** The first version whose time is its `inCommitTimestamp`. Undefined while the feature is off. */
  get inCommitTimestampsFrom(): number | undefined {
    if (!this.isEnabled("inCommitTimestamp")) return undefined;
    return this.property("delta.inCommitTimestampEnablementVersion") ?? 0;
  }
}

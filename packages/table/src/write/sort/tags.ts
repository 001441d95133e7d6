import { type ColumnPath, formatPath, isRecord } from "@varve/columnar";
import type { AddFile, TableConfig } from "@varve/delta-protocol";
import type { ReadScope } from "../../context.ts";
import { findColumn } from "../../scan/projection.ts";

/** An order of rows. "cluster" is liquid clustering, along the Hilbert curve. */
export interface Layout {
  readonly kind: "cluster" | "zorder" | "sort";
  readonly columns: readonly ColumnPath[];
}

/** What a file's tags say of its cube: the files that one sort wrote together. */
export interface CubeTag {
  readonly id: string;
  /** Undefined where another engine wrote an order that Varve does not know, or a column has since been dropped. */
  readonly layout: Layout | undefined;
  readonly targetSize: number | undefined;
}

const PROVIDER = "liquid";
/** Spark's tags name columns logically, so a rename loses them, and they say nothing of Z-order or of the target size. */
const OWN_TAG = "VARVE_LAYOUT";

export function columnNames(columns: readonly ColumnPath[]): string {
  return JSON.stringify(columns.map(formatPath));
}

export function sameLayout(a: Layout | undefined, b: Layout): boolean {
  return a?.kind === b.kind && columnNames(a.columns) === columnNames(b.columns);
}

/** Marks files as one new cube. */
export function tagAsCube(
  { context, config }: ReadScope,
  files: readonly AddFile[],
  { kind, columns }: Layout,
  targetSize: number,
): AddFile[] {
  const id = context.environment.uuid();
  const own = JSON.stringify({ id, kind, columns: columns.map((path) => config.physicalPath(path)), targetSize });
  const tags = new Map([[OWN_TAG, own]]);
  const tagged = (add: AddFile): AddFile => ({ ...add, tags: new Map([...(add.tags ?? []), ...tags]) });
  if (kind !== "cluster") return files.map(tagged);
  tags.set("ZCUBE_ID", id).set("ZCUBE_ZORDER_BY", columnNames(columns));
  return files.map((add) => ({ ...tagged(add), clusteringProvider: PROVIDER }));
}

/** Tags are only hints, so one that makes no sense counts as absent. */
function parseTag(text: string | null | undefined): unknown {
  try {
    return JSON.parse(text ?? "null");
  } catch {
    return undefined;
  }
}

function isTextList(value: unknown): value is string[] {
  return Array.isArray(value) && value.length > 0 && value.every((part) => typeof part === "string");
}

function layoutOf(kind: Layout["kind"], columns: readonly (ColumnPath | undefined)[]): Layout | undefined {
  return columns.every((path) => path !== undefined) ? { kind, columns } : undefined;
}

function readOwnTag(config: TableConfig, { tags }: AddFile): CubeTag | undefined {
  const tag = parseTag(tags?.get(OWN_TAG));
  if (!isRecord(tag)) return undefined;
  const { id, kind, columns, targetSize } = tag;
  if (typeof id !== "string" || typeof targetSize !== "number" || !Array.isArray(columns) || !columns.every(isTextList))
    return undefined;
  if (kind !== "cluster" && kind !== "zorder" && kind !== "sort") return undefined;
  return {
    id,
    targetSize,
    layout: layoutOf(
      kind,
      columns.map((path) => config.logicalPath(path)),
    ),
  };
}

function readSparkTags(config: TableConfig, { tags, clusteringProvider }: AddFile): CubeTag | undefined {
  if (clusteringProvider === undefined) return undefined;
  if (clusteringProvider !== PROVIDER) return { id: clusteringProvider, layout: undefined, targetSize: undefined };
  const id = tags?.get("ZCUBE_ID");
  const names = parseTag(tags?.get("ZCUBE_ZORDER_BY"));
  if (!id || !isTextList(names)) return undefined;
  const columns = names.map((name) => findColumn(config.schema, name));
  return { id, layout: layoutOf("cluster", columns), targetSize: undefined };
}

/** Returns a function that gives a file's cube, as one object for all of that cube's files. */
export function cubeReader(config: TableConfig): (add: AddFile) => CubeTag | undefined {
  const known = new Map<string, CubeTag | undefined>();
  return (add) => {
    const key = add.tags?.get(OWN_TAG) ?? `${add.clusteringProvider} ${add.tags?.get("ZCUBE_ID")}`;
    if (!known.has(key)) known.set(key, readOwnTag(config, add) ?? readSparkTags(config, add));
    return known.get(key);
  };
}

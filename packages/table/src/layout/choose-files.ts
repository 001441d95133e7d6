import type { AddFile, TableConfig } from "@varve/delta-protocol";
import { targetSizeOf } from "../write/file-series.ts";
import { type CubeTag, cubeReader, type Layout, sameLayout } from "../write/sort/tags.ts";
import type { LiveFile } from "./live-file.ts";

/** What is asked of a table's files. */
export interface Goal {
  /** Undefined for plain compaction. */
  readonly layout: Layout | undefined;
  /** Only where the caller chose one. It then overrides the size that a cube was written for. */
  readonly targetSize?: number | undefined;
  readonly full?: boolean | undefined;
  /** Files to rewrite whatever their size and order. */
  readonly purged?: ReadonlySet<AddFile> | undefined;
}

interface Cube {
  readonly tag: CubeTag;
  readonly files: LiveFile[];
}

/** Spark's figure: past it, a rewrite costs less than reading around the deleted rows. */
const MAX_DELETED_SHARE = 0.05;
/** Spark's figure: a cube this large is not sorted again when rows arrive. */
const STABLE_CUBE_BYTES = 100 * 2 ** 30;
/** Stands in for a row count that the log lacks. */
const ASSUMED_ROW_BYTES = 50;

export function totalBytes(files: readonly LiveFile[]): number {
  return files.reduce((sum, { add }) => sum + add.size, 0);
}

export function estimatedRows(files: readonly LiveFile[]): number {
  return files.reduce((sum, { add, liveRows }) => sum + (liveRows ?? Math.ceil(add.size / ASSUMED_ROW_BYTES)), 0);
}

export function hasManyDeletions({ add, liveRows = 0 }: LiveFile): boolean {
  const deleted = Number(add.deletionVector?.cardinality ?? 0);
  return deleted > (deleted + liveRows) * MAX_DELETED_SHARE;
}

/** An empty value means null, as a missing one does. */
export function partitionKey({ partitionValues }: AddFile): string {
  return JSON.stringify([...partitionValues].filter(([, value]) => value).sort());
}

/** The files of each partition, oldest first, which keeps rows that arrived together side by side. */
export function byPartition(files: readonly LiveFile[]): LiveFile[][] {
  const partitions = new Map<string, LiveFile[]>();
  for (const file of files.toSorted((a, b) => a.add.modificationTime - b.add.modificationTime)) {
    const key = partitionKey(file.add);
    if (!partitions.get(key)?.push(file)) partitions.set(key, [file]);
  }
  return [...partitions.values()];
}

/** Decides from the log alone which files of a partition to rewrite. Asked again after the rewrite, it picks none. */
export class FileChooser {
  readonly cubeOf: (add: AddFile) => CubeTag | undefined;
  readonly #goal: Goal;
  readonly #usualSize: number;

  constructor(config: TableConfig, goal: Goal) {
    this.cubeOf = cubeReader(config);
    this.#goal = goal;
    this.#usualSize = targetSizeOf(config);
  }

  isSmall({ add }: LiveFile): boolean {
    return this.#isUndersized(add.size, this.cubeOf(add));
  }

  choose(partition: readonly LiveFile[]): readonly LiveFile[] {
    const { layout, full } = this.#goal;
    if (layout === undefined) {
      const chosen = partition.filter((file) => this.isSmall(file) || this.#isDue(file));
      return chosen.length > 1 ? chosen : chosen.filter((file) => this.#isDue(file));
    }
    if (layout.kind === "cluster" && !full) return this.#chooseIncrement(partition, layout);
    const tag = partition[0] && this.cubeOf(partition[0].add);
    const isOneCube = partition.every((file) => this.cubeOf(file.add) === tag && !this.#isDue(file));
    return isOneCube && sameLayout(tag?.layout, layout) && !this.#isResized(tag) ? [] : partition;
  }

  #isUndersized(bytes: number, tag: CubeTag | undefined): boolean {
    return bytes < (this.#goal.targetSize ?? tag?.targetSize ?? this.#usualSize) / 2;
  }

  #isResized(tag: CubeTag | undefined): boolean {
    const { targetSize } = this.#goal;
    return targetSize !== undefined && tag?.targetSize !== undefined && tag.targetSize !== targetSize;
  }

  #isDue(file: LiveFile): boolean {
    return file.hasWrongStatistics === true || this.#goal.purged?.has(file.add) === true || hasManyDeletions(file);
  }

  /**
   * The unclustered files, and with them each cube that has at most twice the rows of all that is smaller. So cubes
   * stay few, and a row is sorted again only when the rows around it have grown by half.
   */
  #chooseIncrement(partition: readonly LiveFile[], layout: Layout): LiveFile[] {
    const loose: LiveFile[] = [];
    const cubes = new Map<CubeTag, Cube>();
    for (const file of partition) {
      const tag = this.cubeOf(file.add);
      if (tag === undefined || this.#isDue(file) || (tag.layout && tag.layout.kind !== "cluster")) loose.push(file);
      else if (!sameLayout(tag.layout, layout)) continue;
      else if (this.#isResized(tag)) loose.push(file);
      else if (!cubes.get(tag)?.files.push(file)) cubes.set(tag, { tag, files: [file] });
    }
    const ascending = [...cubes.values()]
      .map((cube) => ({ ...cube, rows: estimatedRows(cube.files), bytes: totalBytes(cube.files) }))
      .filter(({ bytes }) => bytes < STABLE_CUBE_BYTES)
      .sort((a, b) => a.rows - b.rows);
    let rowsBelow = estimatedRows(loose);
    let joining = 0;
    for (const [index, { tag, rows, bytes }] of ascending.entries()) {
      if (rowsBelow > 0 && (rows <= rowsBelow * 2 || this.#isUndersized(bytes, tag))) joining = index + 1;
      rowsBelow += rows;
    }
    return [...ascending.slice(0, joining).flatMap((cube) => cube.files), ...loose];
  }
}

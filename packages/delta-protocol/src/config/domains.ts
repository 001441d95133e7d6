import { type ColumnPath, parseJson } from "@varve/columnar";
import { type Fields, list, long, record, texts } from "../actions/fields.ts";
import type { DomainMetadata } from "../actions/types.ts";
import { corruptLog } from "../errors.ts";
import type { TableConfig } from "./table-config.ts";

export const CLUSTERING_DOMAIN = "delta.clustering";
export const ROW_TRACKING_DOMAIN = "delta.rowTracking";

function settingsOf({ domain, configuration }: DomainMetadata): Fields {
  try {
    return record(parseJson(configuration), domain);
  } catch (cause) {
    throw corruptLog(`the domain ${domain} does not hold a JSON object`, { domain, cause });
  }
}

/** The logical paths of the clustering columns, given the `delta.clustering` domain. */
export function clusteringColumns(config: TableConfig, domain: DomainMetadata | undefined): ColumnPath[] {
  if (domain === undefined || domain.removed || !config.supports("clustering")) return [];
  return list(settingsOf(domain).clusteringColumns ?? [], "clusteringColumns").map((column) => {
    // Spark logs an array of path parts, and the protocol's example a string.
    const path =
      typeof column === "string"
        ? (config.logicalPath([column]) ?? config.logicalPath(column.split(".")))
        : config.logicalPath(texts(column, "clusteringColumns"));
    if (path === undefined) throw corruptLog(`clustering column ${String(column)} is not in the schema`, { column });
    return path;
  });
}

export function clusteringDomain(config: TableConfig, columns: readonly ColumnPath[]): DomainMetadata {
  const configuration = JSON.stringify({ clusteringColumns: columns.map((path) => config.physicalPath(path)) });
  return { domain: CLUSTERING_DOMAIN, configuration, removed: false };
}

/** The highest row id given out, from the `delta.rowTracking` domain, or -1. */
export function rowIdHighWaterMark(domain: DomainMetadata | undefined): bigint {
  if (domain === undefined || domain.removed) return -1n;
  return long(settingsOf(domain).rowIdHighWaterMark, "rowIdHighWaterMark");
}

export function rowTrackingDomain(highWaterMark: bigint): DomainMetadata {
  return { domain: ROW_TRACKING_DOMAIN, configuration: `{"rowIdHighWaterMark":${highWaterMark}}`, removed: false };
}

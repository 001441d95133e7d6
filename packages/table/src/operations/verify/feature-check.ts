import { childFields, type Field } from "@varve/columnar";
import { type AddFile, FIELD_KEYS, recordCountOf, type TableConfig } from "@varve/delta-protocol";
import type { Findings } from "./findings.ts";

function isRenamed({ name, type, metadata }: Field): boolean {
  return (metadata?.get(FIELD_KEYS.physicalName) ?? name) !== name || childFields(type).some(isRenamed);
}

/** Checks that a version uses only the features of its protocol, and gives its files what those features promise. */
export class FeatureCheck {
  readonly #config: TableConfig;
  readonly #tracksRows: boolean;
  readonly #report: (message: string, path?: string) => void;
  readonly #rowIds: { readonly first: bigint; readonly end: bigint; readonly path: string }[] = [];

  constructor(config: TableConfig, version: number, findings: Findings) {
    this.#config = config;
    this.#tracksRows = config.isEnabled("rowTracking");
    this.#report = (message, path) =>
      findings.add("error", "FEATURE_BROKEN", message, { version, ...(path !== undefined && { path }) });
    const mode = config.metaData.configuration.get("delta.columnMapping.mode") ?? "none";
    if (mode !== "none" && !config.supports("columnMapping") && config.schema.fields.some(isRenamed))
      this.#report(
        "The columns are mapped, but the protocol lacks columnMapping, so readers look for the wrong names.",
      );
  }

  add(add: AddFile, path: string): void {
    if (add.deletionVector && !this.#config.supports("deletionVectors"))
      this.#report(`The data file ${path} has a deletion vector, but the protocol lacks deletionVectors.`, path);
    if (!this.#tracksRows) return;
    const { baseRowId: first, defaultRowCommitVersion } = add;
    const rows = recordCountOf(add) ?? 0;
    if (first === undefined || defaultRowCommitVersion === undefined)
      this.#report(`The table tracks rows, but the data file ${path} has no row ids.`, path);
    else if (rows > 0) this.#rowIds.push({ first, end: first + BigInt(rows), path });
  }

  finish(): void {
    let furthest: { readonly end: bigint; readonly path: string } | undefined;
    for (const range of this.#rowIds.sort((a, b) => Number(a.first - b.first))) {
      if (furthest && range.first < furthest.end && range.path !== furthest.path)
        this.#report(`The data files ${furthest.path} and ${range.path} share the row id ${range.first}.`, range.path);
      if (!furthest || range.end > furthest.end) furthest = range;
    }
  }
}

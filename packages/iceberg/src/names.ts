// The names of the files that Varve keeps in `metadata/`. Other writers' files are never read or deleted.

/** Holds the number of the current metadata file, as Iceberg's tables without a catalog do. */
export const VERSION_HINT = "version-hint.text";

/** Writers that race for a version each need a name of their own, which `attempt` gives. */
export function metadataName(version: number, attempt?: string): string {
  return attempt === undefined
    ? `v${version}.metadata.json`
    : `${String(version).padStart(5, "0")}-varve-${attempt}.metadata.json`;
}

export function versionInName(name: string): number | undefined {
  const [, plain, padded] = /^(?:v(\d+)|(\d+)-varve-[\w-]+)\.metadata\.json$/.exec(name) ?? [];
  return (plain ?? padded) === undefined ? undefined : Number(plain ?? padded);
}

export function listName(version: number, id: string): string {
  return `varve-snap-${version}-${id}.avro`;
}

/** A manifest holds the files whose keys run from its own up to the next manifest's. */
export function manifestName(firstKey: number, id: string): string {
  return `varve-${firstKey.toString(16).padStart(13, "0")}-${id}-m0.avro`;
}

export function keyInName(name: string): number {
  return Number.parseInt(name.slice("varve-".length), 16);
}

export function isOwnAvro(name: string): boolean {
  return /^varve-[\w-]+\.avro$/.test(name);
}

export function lastPart(url: string): string {
  return url.slice(url.lastIndexOf("/") + 1);
}

import { StorageError } from "./errors.ts";

export type Scheme = "file" | "memory" | "s3" | "az" | "gs" | "http" | "https";

export interface ParsedLocation {
  readonly scheme: Scheme;
  /** The `url` of the store that holds the location, less any part of an Azure account that it leaves out. */
  readonly storeUrl: string;
  /** Unescaped, with no leading or trailing slash. */
  readonly key: string;
}

const SCHEMES = new Map<string, Scheme>([
  ["file", "file"],
  ["memory", "memory"],
  ["s3", "s3"],
  ["s3a", "s3"],
  ["az", "az"],
  ["azure", "az"],
  ["abfs", "az"],
  ["abfss", "az"],
  ["wasb", "az"],
  ["wasbs", "az"],
  ["gs", "gs"],
  ["http", "http"],
  ["https", "https"],
]);

/** Tells a URL from a plain path. "C:/data" is a path. Hadoop's "file:/data" and "dbfs:/mnt/data" are URLs. */
export function isUrl(location: string): boolean {
  return /^[a-z][a-z0-9+.-]+:\//i.test(location);
}

/** Tells a name in a catalog, such as uc://main.sales.orders or glue://sales.orders, from a place in a store. */
export function isCatalogName(location: string): boolean {
  return /^(?:uc|glue):\/\//i.test(location);
}

// A location can hold a secret by mistake, so these messages never quote it.
function invalid(problem: string): StorageError {
  return new StorageError("INVALID_LOCATION", `The location ${problem}.`);
}

/**
 * Splits a URL into its store and its key. Percent escapes are decoded once. All else is part of the key as it
 * stands, "#", "?" and a "%" that starts no escape included, except that an http(s) URL may have no "#" or "?".
 */
export function parseLocation(location: string): ParsedLocation {
  if (typeof location !== "string" || !isUrl(location)) throw invalid("is not a URL such as s3://bucket/table");
  const [, name = "", authority, path = ""] = /^([^:]+):(?:\/\/([^/]*))?(.*)$/s.exec(location)!;
  const scheme = SCHEMES.get(name.toLowerCase());
  if (isCatalogName(location))
    throw invalid(`is the name of a table in a catalog, and this needs a path or a store's URL`);
  if (!scheme) {
    const message =
      `No store serves ${name}: URLs. Use ${[...SCHEMES.keys()].join(", ")}, or pass your own store.` +
      (authority === undefined ? ` For a local folder named "${name}:", start the path with "./".` : "");
    throw new StorageError("UNSUPPORTED_FEATURE", message, { scheme: name });
  }
  if (scheme !== "file" && authority === undefined) {
    throw invalid(`has one slash after "${name}:", as path.join leaves a URL. Write ${name}:// with two`);
  }
  if (scheme !== "file" && /[?&](?:sig|signature|x-amz-signature|x-goog-signature)=/i.test(location)) {
    throw invalid("holds a signature. Pass credentials in the storage settings");
  }
  if ((scheme === "http" || scheme === "https") && /[?#]/.test(location)) {
    throw invalid('has a query or a fragment. Escape "?" and "#" in names, and pass a query as the "query" setting');
  }
  return { scheme, storeUrl: storeUrlOf(scheme, authority ?? ""), key: keyOf(scheme, path) };
}

function storeUrlOf(scheme: Scheme, authority: string): string {
  if (scheme === "file") {
    if (authority === "" || authority.toLowerCase() === "localhost") return "file://";
    throw invalid("names a host. A local URL has three slashes: file:///data/table");
  }
  if (scheme === "az" && /^[\w$-]+(?:@[\w.-]+)?$/.test(authority)) {
    return `az://${authority.toLowerCase().replace(/(@[^.]+(?:\.z[0-9a-f]+|\.privatelink)?)\.dfs\./, "$1.blob.")}`;
  }
  if (authority.includes("@")) throw invalid("holds a user or password. Pass credentials in the storage settings");
  if (scheme === "http" || scheme === "https") {
    if (authority.includes("\\") || !URL.canParse(`${scheme}://${authority}`)) throw invalid("has no valid host");
    return new URL(`${scheme}://${authority}`).origin;
  }
  if (scheme === "memory" || /^\w[\w.-]*$/.test(authority)) return `${scheme}://${authority}`;
  throw invalid(`has no valid bucket or container name after ${scheme}://`);
}

function keyOf(scheme: Scheme, path: string): string {
  const decoded = path.replace(/(?:%[0-9a-f]{2})+/gi, decodeEscapes);
  const segments = decoded.split("/").slice(1);
  while (segments.at(-1) === "") segments.pop();
  if (segments.some((segment) => segment === "." || segment === "..")) throw invalid('has a "." or ".." segment');
  if (scheme === "file") return segments.filter((segment) => segment !== "").join("/");
  if (segments[0] === "") throw invalid("has two slashes after its bucket or host");
  return segments.join("/");
}

function decodeEscapes(escapes: string): string {
  try {
    return decodeURIComponent(escapes);
  } catch {
    throw invalid('has percent escapes that are not UTF-8. Write a literal "%" as "%25"');
  }
}

/** Parses a location for the store of one scheme, and also gives its bucket, container or host. */
export function parseLocationOf(location: string, ...schemes: readonly Scheme[]): ParsedLocation & { name: string } {
  const parsed = parseLocation(location);
  if (!schemes.includes(parsed.scheme)) throw invalid(`must start with ${schemes[0]}:// for this store`);
  return { ...parsed, name: parsed.storeUrl.slice(parsed.scheme.length + "://".length) };
}

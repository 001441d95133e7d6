import { isUrl, parseLocation } from "./location.ts";

function azureParts(storeUrl: string): [container?: string | undefined, host?: string | undefined] {
  const [, container, host] = /^az:\/\/([^@]+)(?:@(.+))?$/.exec(storeUrl) ?? [];
  return [container, host];
}

/**
 * Whether a location's `storeUrl` can mean the store with this `url`. An Azure location may leave out its account, or
 * that account's domain, for the settings to supply.
 */
export function namesStore(storeUrl: string, url: string): boolean {
  if (storeUrl === url) return true;
  const [[container, host], [ownContainer, ownHost]] = [azureParts(storeUrl), azureParts(url)];
  return (
    container !== undefined && container === ownContainer && (host === undefined || host === ownHost?.split(".")[0])
  );
}

/**
 * A store's URL as Hadoop, and so Spark, must be given it. `location` is how the store was named: where Hadoop has
 * that scheme too, it is kept, since the same cluster is then set up for it.
 */
export function hadoopUrl(storeUrl: string, location = ""): string {
  // Spark finds a file for a deletion vector by the text of its URL, and writes a local one with a single slash.
  if (storeUrl === "file://") return "file:";
  const isOwn = isUrl(location) && namesStore(parseLocation(location).storeUrl, storeUrl);
  const given = isOwn ? location.slice(0, location.indexOf(":")).toLowerCase() : "";
  if (given === "s3a") return storeUrl.replace("s3:", "s3a:");
  const [container, named] = azureParts(storeUrl);
  if (named === undefined) return storeUrl;
  const host = named.includes(".") ? named : `${named}.blob.core.windows.net`;
  if (given.startsWith("wasb")) return `${given}://${container}@${host}`;
  return `${given === "abfs" ? given : "abfss"}://${container}@${host.replace(/\.blob\./, ".dfs.")}`;
}

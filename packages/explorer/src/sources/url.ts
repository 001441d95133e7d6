import { hasCode } from "@varve/base";
import { openParquet } from "@varve/parquet";
import { openTable } from "@varve/table";
import type { Source } from "../contract.ts";
import { parquetSource } from "./parquet.ts";
import { tableSource } from "./table.ts";

/** A browser says no more of a missing CORS header than of a host that is down, but a request that reads nothing tells them apart. */
async function lacksCors(url: string, signal: AbortSignal): Promise<boolean> {
  const answers = (mode: RequestMode): Promise<boolean> =>
    fetch(url, { method: "HEAD", mode, signal }).then(
      () => true,
      () => false,
    );
  return !(await answers("cors")) && answers("no-cors");
}

/** Opens a table, or a file that ends in `.parquet`, from its web server. */
export async function urlSource(location: string, signal: AbortSignal): Promise<Source> {
  const url = new URL(location, globalThis.document?.baseURI);
  if (!/^https?:$/.test(url.protocol))
    throw new Error("Give an https:// URL. This page takes no credentials; for other places, run varve explore.");
  const isFile = /\.parquet$/i.test(url.pathname);
  try {
    if (isFile) return parquetSource(await openParquet(url, { signal }), url.href);
    return tableSource(await openTable(url, { signal, confine: true, storage: { retries: 2 } }));
  } catch (cause) {
    const probed = isFile ? url.href : `${url.href.replace(/\/$/, "")}/_delta_log/_last_checkpoint`;
    if (hasCode(cause, "TABLE_NOT_FOUND") || signal.aborted || !(await lacksCors(probed, signal))) throw cause;
    throw new Error(
      `${url.origin} answers, but sends no CORS headers that let this page read it. Allow this origin there, or run varve explore.`,
      { cause },
    );
  }
}

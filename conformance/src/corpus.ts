import { existsSync } from "node:fs";
import { mkdir, readdir, readFile, rename, rm } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { decompress } from "fzstd";
import { extract, type TarOptionsWithAliasesAsyncNoFile } from "tar";
import { cachePath, ensure, repositoryRoot } from "./cache.ts";
import { ConformanceError } from "./errors.ts";

/** Public test data, each set under the Apache License 2.0 and pinned to a commit of its repository. */
export const corpusSets = {
  "delta-rs": {
    repository: "delta-io/delta-rs",
    commit: "2c996fa9bc1a765f6d829ce3b40008710a4888d7",
    folders: ["crates/test/tests/data"],
  },
  "delta-kernel-rs": {
    repository: "delta-io/delta-kernel-rs",
    commit: "b14c3fb84003346db99e4bcc6b473d87b43e034b",
    folders: ["kernel/tests/golden_data", "kernel/tests/data"],
  },
  "parquet-testing": {
    repository: "apache/parquet-testing",
    commit: "1a2a75127be06fc0123f03ebd36c966f7beda27d",
    folders: ["data", "variant", "shredded_variant"],
  },
  RoaringFormatSpec: {
    repository: "RoaringBitmap/RoaringFormatSpec",
    commit: "5177ad987c5f6f920179ec81f764438d4451357c",
    folders: ["testdata", "testdata64"],
  },
} as const;

export type CorpusName = keyof typeof corpusSets;

export interface CorpusOptions {
  /** Where the sets are unpacked. */
  readonly cache?: string;
  /** A folder of `NAME.tar.gz` archives, used in place of a download when it has the set. */
  readonly archives?: string;
  /** Serves `OWNER/REPOSITORY/tar.gz/COMMIT`, as GitHub does. */
  readonly origin?: string;
}

/**
 * The folder that holds a set at its upstream paths, unpacked or downloaded on first use.
 * Each nested `NAME.tar.zst` becomes the folder `NAME`. Copy a table before writing to it.
 */
export function corpusPath(name: CorpusName, options: CorpusOptions = {}): Promise<string> {
  const {
    cache = cachePath("corpus"),
    archives = join(repositoryRoot, "..", "shared", "corpus"),
    origin = "https://codeload.github.com",
  } = options;
  const folder = join(cache, name);
  return ensure(folder, corpusSets[name].commit, async () => {
    await rm(folder, { recursive: true, force: true });
    await mkdir(folder, { recursive: true });
    const archive = join(archives, `${name}.tar.gz`);
    if (existsSync(archive)) await unpack(await readFile(archive), { cwd: folder });
    else await download(name, origin, folder);
    for (const entry of await readdir(folder, { recursive: true })) {
      if (entry.endsWith(".tar.zst")) await unpackNested(join(folder, entry));
    }
  });
}

async function download(name: CorpusName, origin: string, folder: string): Promise<void> {
  const { repository, commit, folders } = corpusSets[name];
  const url = `${origin}/${repository}/tar.gz/${commit}`;
  let bytes: Uint8Array;
  try {
    const response = await fetch(url);
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    bytes = new Uint8Array(await response.arrayBuffer());
  } catch (cause) {
    const message = `The ${name} test data could not be downloaded from ${url} (${String(cause)}). Once that address is reachable, run "npm run corpus".`;
    throw new ConformanceError("NOT_FOUND", message, { url, cause });
  }
  const wanted = (path: string): boolean => folders.some((kept) => path.startsWith(`${kept}/`, path.indexOf("/") + 1));
  await unpack(bytes, { cwd: folder, strip: 1, filter: wanted });
}

function unpack(bytes: Uint8Array, options: TarOptionsWithAliasesAsyncNoFile): Promise<void> {
  const unpacker = extract({ ...options, strict: true, preserveOwner: false });
  return pipeline(Readable.from([Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)]), unpacker);
}

async function unpackNested(archive: string): Promise<void> {
  const target = join(dirname(archive), basename(archive, ".tar.zst"));
  const staging = `${target}.unpacking`;
  await mkdir(staging);
  // Some archives were made on macOS, and carry its "._" attribute files.
  const filter = (path: string): boolean => !basename(path).startsWith("._");
  await unpack(decompress(await readFile(archive)), { cwd: staging, filter });
  const entries = await readdir(staging);
  const wrapped = entries.length === 1 && entries[0] !== "delta" && entries[0] !== "_delta_log";
  await rename(wrapped ? join(staging, entries[0]!) : staging, target);
  await rm(staging, { recursive: true, force: true });
  await rm(archive);
}

import { mkdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { cachePath, ensure } from "../cache.ts";
import { run } from "../run.ts";

const MINIO = "minio-server=2025.01.20.14.49.07";
const AZURITE = "azurite@3.35.0";
const FAKE_GCS = "github.com/fsouza/fake-gcs-server@v1.56.1";

function install(name: string, version: string, into: (folder: string) => Promise<unknown>): Promise<string> {
  const folder = cachePath("servers", name);
  return ensure(folder, version, async () => {
    await rm(folder, { recursive: true, force: true });
    await into(folder);
  });
}

/** Needs `micromamba`. Gives the path of the program. */
export async function installMinio(): Promise<string> {
  const folder = await install("minio", MINIO, (prefix) =>
    run("nice", ["micromamba", "create", "-y", "-q", "-p", prefix, "--override-channels", "-c", "conda-forge", MINIO]),
  );
  return join(folder, "bin", "minio");
}

/** Gives the path of the script that serves blobs. */
export async function installAzurite(): Promise<string> {
  const folder = await install("azurite", AZURITE, async (cwd) => {
    await mkdir(cwd, { recursive: true });
    await writeFile(join(cwd, "package.json"), '{ "private": true }\n');
    const quiet = ["--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier"];
    await run("nice", ["npm", "install", "--prefix", cwd, ...quiet, AZURITE], { cwd });
  });
  return join(folder, "node_modules", "azurite", "dist", "src", "blob", "main.js");
}

/** Needs `go`, and takes minutes the first time. Gives the path of the program. */
export async function installFakeGcs(): Promise<string> {
  const folder = await install("fake-gcs-server", FAKE_GCS, (bin) =>
    // Unoptimized, it compiles sooner and is still fast enough.
    run("nice", ["go", "install", "-gcflags=all=-N -l -dwarf=false", "-ldflags=-s -w", FAKE_GCS], {
      env: { GOBIN: bin, CGO_ENABLED: "0" },
    }),
  );
  return join(folder, "fake-gcs-server");
}

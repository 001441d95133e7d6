import { createHmac, randomBytes } from "node:crypto";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import type { StorageSettings } from "@varve/storage";
import { ConformanceError } from "../errors.ts";
import { installAzurite, installFakeGcs, installMinio } from "./install.ts";
import { type Launched, LOOPBACK, launch } from "./launch.ts";

export const SERVER_KINDS = ["minio", "azurite", "fake-gcs"] as const;
export type ServerKind = (typeof SERVER_KINDS)[number];

/** A running server with one empty bucket. `via` is the origin to send requests to: a proxy's, or by default its own. */
export interface ObjectServer {
  readonly origin: string;
  /** The URL of a table in the bucket. */
  location(name: string): string;
  /** For Varve's `storage` option. */
  settings(via?: string): StorageSettings;
  /** The same as variables, for the command. On MinIO and Azurite they also serve as delta-rs's `storage_options`. */
  variables(via?: string): Record<string, string>;
  stop(): Promise<void>;
}

const BUCKET = "lake";
const ACCOUNT = "varvetest";

/** Installs the server if need be, and starts it on loopback with new credentials. */
export function startServer(kind: ServerKind): Promise<ObjectServer> {
  return { minio: startMinio, azurite: startAzurite, "fake-gcs": startFakeGcs }[kind]();
}

async function startMinio(): Promise<ObjectServer> {
  const credentials = { accessKeyId: ACCOUNT, secretAccessKey: randomBytes(20).toString("hex") };
  const { origin, folder, stop } = await launch({
    path: await installMinio(),
    args: (port, folder) => ["server", "--quiet", "--address", `${LOOPBACK}:${port}`, join(folder, "data")],
    env: {
      MINIO_ROOT_USER: credentials.accessKeyId,
      MINIO_ROOT_PASSWORD: credentials.secretAccessKey,
      MINIO_UPDATE: "off",
      MINIO_BROWSER: "off",
      MINIO_CALLHOME_ENABLE: "off",
    },
    healthPath: "/minio/health/cluster",
  });
  // On a single drive, a bucket is a folder.
  await mkdir(join(folder, "data", BUCKET));
  return {
    origin,
    stop,
    location: (name) => `s3://${BUCKET}/${name}`,
    settings: (endpoint = origin) => ({ endpoint, credentials, env: {} }),
    variables: (endpoint = origin) => ({
      AWS_ENDPOINT_URL: endpoint,
      AWS_ACCESS_KEY_ID: credentials.accessKeyId,
      AWS_SECRET_ACCESS_KEY: credentials.secretAccessKey,
      AWS_REGION: "us-east-1",
      AWS_ALLOW_HTTP: "true",
      AWS_EC2_METADATA_DISABLED: "true",
    }),
  };
}

/** An account SAS that allows everything on blobs for a day. */
export function azureSas(accountKey: string): string {
  const se = new Date(Date.now() + 86_400_000).toISOString().replace(/\.\d+/, "");
  const fields = { sp: "rwdlac", ss: "b", srt: "sco", se, sv: "2019-12-12" };
  const text = [ACCOUNT, fields.sp, fields.ss, fields.srt, "", se, "", "", fields.sv, ""].join("\n");
  const sig = createHmac("sha256", Buffer.from(accountKey, "base64")).update(text).digest("base64");
  return new URLSearchParams({ ...fields, sig }).toString();
}

async function startAzurite(): Promise<ObjectServer> {
  const accountKey = randomBytes(32).toString("base64");
  const script = await installAzurite();
  const flags = ["--skipApiVersionCheck", "--disableTelemetry", "--inMemoryPersistence", "--silent"];
  const server = await launch({
    path: process.execPath,
    args: (port) => [script, "--blobHost", LOOPBACK, "--blobPort", String(port), ...flags],
    env: { AZURITE_ACCOUNTS: `${ACCOUNT}:${accountKey}` },
    healthPath: "/",
  });
  await createBucket(server, `/${ACCOUNT}/${BUCKET}?restype=container&${azureSas(accountKey)}`, { method: "PUT" });
  const { origin, stop } = server;
  return {
    origin,
    stop,
    location: (name) => `az://${BUCKET}/${name}`,
    settings: (via = origin) => ({
      endpoint: `${via}/${ACCOUNT}`,
      account: ACCOUNT,
      credentials: { accountKey },
      env: {},
    }),
    variables: (via = origin) => ({
      AZURE_STORAGE_ENDPOINT: `${via}/${ACCOUNT}`,
      AZURE_STORAGE_ACCOUNT_NAME: ACCOUNT,
      AZURE_STORAGE_ACCOUNT_KEY: accountKey,
      AZURE_ALLOW_HTTP: "true",
    }),
  };
}

async function startFakeGcs(): Promise<ObjectServer> {
  const flags = ["-scheme", "http", "-backend", "memory", "-log-level", "error"];
  const server = await launch({
    path: await installFakeGcs(),
    args: (port) => ["-host", LOOPBACK, "-port", String(port), ...flags],
    healthPath: "/_internal/healthcheck",
  });
  await createBucket(server, "/storage/v1/b", { method: "POST", body: JSON.stringify({ name: BUCKET }) });
  const { origin, stop } = server;
  const credentials = { token: randomBytes(20).toString("hex") };
  return {
    origin,
    stop,
    location: (name) => `gs://${BUCKET}/${name}`,
    settings: (endpoint = origin) => ({ endpoint, credentials, env: {} }),
    variables: (endpoint = origin) => ({ STORAGE_EMULATOR_HOST: endpoint }),
  };
}

async function createBucket(server: Launched, path: string, init: RequestInit): Promise<void> {
  try {
    const response = await fetch(server.origin + path, init);
    const text = await response.text();
    if (!response.ok) throw new ConformanceError("PEER_FAILED", `The server did not create a bucket:\n${text}`);
  } catch (error) {
    await server.stop();
    throw error;
  }
}

import { createRequire } from "node:module";
import { hasCode, VarveError } from "@varve/base";
import { isUrl, openStore, parseLocation, type StorageSettings } from "@varve/storage";
import { awsProfileSettings } from "./aws-profile.ts";
import type { Io } from "./io.ts";

/** Gives an installed package's exports, or undefined. */
export type LoadPackage = (name: string) => Promise<unknown>;

interface Cloud {
  readonly packageName: string;
  provider(exports: unknown): () => Promise<unknown>;
}

interface AwsPackage {
  defaultProvider(): () => Promise<unknown>;
}

interface AzurePackage {
  DefaultAzureCredential: new () => { getToken(scope: string): Promise<unknown> };
}

interface GooglePackage {
  GoogleAuth: new (options: {
    scopes: string;
  }) => {
    getClient(): Promise<{ getAccessToken(): Promise<{ token?: string }>; credentials: { expiry_date?: number } }>;
  };
}

const CLOUDS: Readonly<Record<string, Cloud>> = {
  s3: {
    packageName: "@aws-sdk/credential-provider-node",
    provider: (exports) => (exports as AwsPackage).defaultProvider(),
  },
  az: {
    packageName: "@azure/identity",
    provider(exports) {
      const credential = new (exports as AzurePackage).DefaultAzureCredential();
      return () => credential.getToken("https://storage.azure.com/.default");
    },
  },
  gs: {
    packageName: "google-auth-library",
    provider(exports) {
      const auth = new (exports as GooglePackage).GoogleAuth({
        scopes: "https://www.googleapis.com/auth/devstorage.read_write",
      });
      return async () => {
        const client = await auth.getClient();
        const { token } = await client.getAccessToken();
        return { token, expiration: client.credentials.expiry_date };
      };
    },
  },
};

async function loadInstalled(name: string): Promise<unknown> {
  try {
    createRequire(import.meta.url).resolve(name);
  } catch {
    return undefined;
  }
  return import(name);
}

/** The settings for a location: the environment's credentials, or else those of the cloud's own package. */
export async function storageFor(
  location: string,
  env: Io["env"],
  load: LoadPackage = loadInstalled,
): Promise<StorageSettings> {
  const cloud = isUrl(location) ? CLOUDS[parseLocation(location).scheme] : undefined;
  if (cloud === undefined) return {};
  const settings = { env, ...(cloud === CLOUDS.s3 && (await awsProfileSettings(env))) };
  try {
    await openStore(location, settings);
    return settings;
  } catch (error) {
    if (!hasCode(error, "MISSING_CREDENTIALS")) throw error;
    const exports = await load(cloud.packageName);
    if (exports !== undefined) return { ...settings, credentials: cloud.provider(exports) } as StorageSettings;
    const message = `${error.reason ?? error.message} For profiles, roles and sign-ins, install ${cloud.packageName} beside Varve.`;
    throw new VarveError("MISSING_CREDENTIALS", message, { packageName: cloud.packageName });
  }
}

import { createRequire } from "node:module";
import { hasCode, VarveError } from "@varve/base";
import type { CatalogSettings, GlueSettings } from "@varve/catalog";
import { isCatalogName, isUrl, openStore, parseLocation, StorageError, type StorageSettings } from "@varve/storage";
import { awsProfileSettings } from "./aws-profile.ts";
import { databricksSettings } from "./databricks-profile.ts";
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

/** A service's settings, whose credentials are looked for only when it is first called. */
async function awsSettings(env: Io["env"], service: "s3" | "glue", load: LoadPackage): Promise<GlueSettings> {
  const settings = await awsProfileSettings(env, service);
  if (env.AWS_ACCESS_KEY_ID) return settings;
  const { packageName, provider } = CLOUDS.s3!;
  const credentials = async (): Promise<unknown> => {
    const exports = await load(packageName);
    if (exports !== undefined) return provider(exports)();
    const message = `There are no credentials for AWS. Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY. For profiles, roles and sign-ins, install ${packageName} beside Varve.`;
    throw new StorageError("MISSING_CREDENTIALS", message);
  };
  return { ...settings, credentials } as GlueSettings;
}

/** The settings for the catalog of a name, or with none for both kinds. */
export async function catalogFor(env: Io["env"], profile: string | undefined, name = ""): Promise<CatalogSettings> {
  const unity = /^glue/i.test(name) ? {} : await databricksSettings(env, profile);
  const glue = /^uc/i.test(name) ? {} : await awsSettings(env, "glue", loadInstalled);
  return { env, ...unity, ...glue };
}

/** The settings for a location: the environment's credentials, or else those of the cloud's own package. */
export async function storageFor(
  location: string,
  env: Io["env"],
  load: LoadPackage = loadInstalled,
): Promise<StorageSettings> {
  // Unity Catalog brings credentials and an endpoint of its own, and Glue's tables are in S3.
  if (isCatalogName(location))
    return /^uc/i.test(location) ? { env } : { env, ...(await awsSettings(env, "s3", load)) };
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

import { invalidOption, StorageError } from "../errors.ts";
import { type CredentialSource, type Expiring, missingCredentials } from "../remote/credentials.ts";
import { type CloudOptions, isTrue, parseEndpoint, variablesOf } from "../remote/options.ts";

/** A shared key, a shared access signature, or a bearer token in the shape that `@azure/identity` gives. */
export type AzureCredentials = Expiring &
  (
    | { readonly accountKey: string }
    | { readonly sas: string }
    | { readonly token: string; readonly expiresOnTimestamp?: number | undefined }
  );

export interface AzureOptions extends CloudOptions {
  readonly credentials?: CredentialSource<AzureCredentials> | undefined;
  /** The storage account, for a location that does not name it. */
  readonly account?: string | undefined;
  /** Gives the account, the endpoint and a key or signature at once. */
  readonly connectionString?: string | undefined;
}

export interface Account {
  readonly name: string;
  readonly endpoint: string;
  /** Identifies the account, whatever endpoint reaches it. */
  readonly host: string;
  readonly isOfficial: boolean;
  readonly isOneLake: boolean;
  readonly credentials: CredentialSource<AzureCredentials>;
}

interface Profile {
  readonly name?: string | undefined;
  readonly endpoint?: string | undefined;
  readonly credentials?: CredentialSource<AzureCredentials> | undefined;
}

/** An account's own host, or that of its private link or its DNS zone. */
const STORAGE_HOST =
  /^[a-z0-9-]+(?:(?:\.privatelink)?\.blob\.core\.(?:windows\.net|chinacloudapi\.cn|usgovcloudapi\.net)|\.z\d+\.blob\.storage\.azure\.net)$/;
/** OneLake's global, regional and API hosts, and a workspace's private link. */
const FABRIC_HOST = /^[a-z0-9-]+(?:\.z[0-9a-f]{2})?\.(?:blob|onelake)\.fabric\.microsoft\.com$/;

function isAzureHost(host: string): boolean {
  return STORAGE_HOST.test(host) || FABRIC_HOST.test(host);
}

/** Settles the account, its endpoint and its credentials. `host` is what follows "@" in the location, if anything. */
export function resolveAccount(storeUrl: string, host: string | undefined, options: AzureOptions): Account {
  const named = host?.split(".")[0];
  const given = options.connectionString === undefined ? undefined : parseConnectionString(options.connectionString);
  const names = new Set([named, options.account, given?.name].filter((name) => name !== undefined));
  if (names.size > 1)
    throw invalidOption("account", "the same in the location, the settings and the connection string");
  const [wanted] = names;
  const found = given ?? profileFromVariables(options);
  // Credentials that name an account go only to it. Those that name none are for whichever is wanted.
  const profile = wanted === undefined || (found.name ?? wanted) === wanted ? found : {};
  const name = wanted ?? profile.name;
  if (name === undefined || !/^[a-z0-9-]+$/.test(name)) {
    throw invalidOption("account", "the storage account's name, unless AZURE_STORAGE_ACCOUNT_NAME or the URL gives it");
  }
  const endpoint = parseEndpoint(options.endpoint ?? profile.endpoint ?? publicEndpoint(name, host));
  const credentials = options.credentials ?? profile.credentials;
  if (credentials === undefined) {
    throw missingCredentials(storeUrl, "AZURE_STORAGE_ACCOUNT_KEY or AZURE_STORAGE_SAS_TOKEN", "AZURE_SKIP_SIGNATURE");
  }
  const reached = new URL(endpoint).host;
  const isOfficial = endpoint.startsWith("https://") && isAzureHost(reached);
  const implied = isAzureHost(reached) && reached.startsWith(`${name}.`) ? reached : `${name}.blob.core.windows.net`;
  const ownHost = host?.includes(".") ? host : implied;
  const isOneLake = name === "onelake" || FABRIC_HOST.test(ownHost) || FABRIC_HOST.test(reached);
  return { name, endpoint, host: ownHost, isOfficial, isOneLake, credentials };
}

function publicEndpoint(name: string, host: string | undefined): string {
  if (!host?.includes(".")) return `https://${name}.blob.core.windows.net`;
  if (isAzureHost(host)) return `https://${host}`;
  const message = `${host} is not an Azure host, so no credentials go to it. If it is yours, set it as the "endpoint".`;
  throw new StorageError("INVALID_LOCATION", message, { host });
}

function profileFromVariables(options: AzureOptions): Profile {
  const variables = variablesOf(options);
  const connectionString = variables("AZURE_STORAGE_CONNECTION_STRING");
  if (connectionString) return parseConnectionString(connectionString);
  const token = variables("AZURE_STORAGE_TOKEN");
  const secret = keyOrSignature(
    variables("AZURE_STORAGE_ACCOUNT_KEY", "AZURE_STORAGE_ACCESS_KEY", "AZURE_STORAGE_KEY"),
    variables("AZURE_STORAGE_SAS_TOKEN", "AZURE_STORAGE_SAS_KEY"),
  );
  return {
    name: variables("AZURE_STORAGE_ACCOUNT_NAME", "AZURE_STORAGE_ACCOUNT"),
    endpoint: variables("AZURE_STORAGE_ENDPOINT"),
    credentials: isTrue(variables("AZURE_SKIP_SIGNATURE")) ? "anonymous" : (secret ?? (token ? { token } : undefined)),
  };
}

function keyOrSignature(accountKey: string | undefined, sas: string | undefined): AzureCredentials | undefined {
  if (accountKey) return { accountKey };
  return sas ? { sas } : undefined;
}

function parseConnectionString(text: string): Profile {
  const pairs = Array.from(String(text).matchAll(/(\w+)=([^;]*)/g));
  const fields = new Map(pairs.map(([, name, value]) => [name!.toLowerCase(), value!.trim()]));
  const blobEndpoint = fields.get("blobendpoint");
  const name = fields.get("accountname") ?? /^https?:\/\/([a-z0-9-]+)\.blob\./.exec(blobEndpoint ?? "")?.[1];
  if (!name && !blobEndpoint) throw invalidOption("connectionString", "text with an AccountName or a BlobEndpoint");
  const scheme = fields.get("defaultendpointsprotocol") ?? "https";
  return {
    name,
    endpoint: blobEndpoint ?? `${scheme}://${name}.blob.${fields.get("endpointsuffix") ?? "core.windows.net"}`,
    credentials: keyOrSignature(fields.get("accountkey"), fields.get("sharedaccesssignature")),
  };
}

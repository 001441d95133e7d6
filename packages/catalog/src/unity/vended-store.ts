// A store whose credentials come from the catalog. It asks for the right to write only when it is first written to.
import { CodedError, hasCode } from "@varve/base";
import {
  type CallOptions,
  type ListOptions,
  type ObjectInfo,
  type OpenedStore,
  openStore,
  parseLocation,
  StorageError,
  type StorageSettings,
  type Store,
  type Upload,
} from "@varve/storage";
import { hasStatus, type Json, malformedReply, objectIn, objectsIn, optionalText } from "../service.ts";

export type Right = "READ" | "READ_WRITE";

/** Credentials in the store's own shape, and what the catalog says of the service that takes them. */
export interface Vended {
  readonly credentials: object;
  readonly settings?: object;
}

/** Gives undefined where the catalog has no credentials for the table's store. */
export type Vend = (right: Right, signal?: AbortSignal) => Promise<Vended | undefined>;

function vendedOf(config: Json, expiresAt: unknown): Vended | undefined {
  const text = (key: string): string | undefined => optionalText(config[key]);
  const expiration = typeof expiresAt === "number" && expiresAt > 0 ? expiresAt : undefined;
  const [accessKeyId, sas, token] = [text("s3.access-key-id"), text("azure.sas-token"), text("gcs.oauth-token")];
  if (sas) return { credentials: { sas, expiration } };
  if (token) return { credentials: { token, expiration } };
  if (!accessKeyId) return undefined;
  const [endpoint, region] = [text("s3.endpoint"), text("client.region")];
  const pathStyle = config["s3.path-style-access"] ?? undefined;
  return {
    credentials: {
      accessKeyId,
      secretAccessKey: text("s3.secret-access-key"),
      sessionToken: text("s3.session-token"),
      expiration,
    },
    settings: {
      ...(endpoint && { endpoint }),
      ...(region && { region }),
      ...(pathStyle !== undefined && { pathStyle: String(pathStyle) === "true" }),
    },
  };
}

/** From an answer of the Delta API, which may hold credentials for several folders. */
export function vendedFor(location: string, reply: Json): Vended | undefined {
  const folder = (url: unknown): string => `${parseLocation(String(url)).key}/`.replace(/^\/$/, "");
  const offered = objectsIn(reply["storage-credentials"]);
  const covering = offered.filter(({ prefix }) => offered.length === 1 || folder(location).startsWith(folder(prefix)));
  const [closest] = covering.sort((a, b) => String(b.prefix).length - String(a.prefix).length);
  return closest && vendedOf(objectIn(closest.config), closest["expiration-time-ms"]);
}

/** From an answer of `temporary-table-credentials` or `temporary-path-credentials`. */
export function vendedByTablesApi(reply: Json): Vended | undefined {
  const aws = objectIn(reply.aws_temp_credentials);
  const service = objectIn(objectIn(reply.external_location_settings).s3_compatible);
  const config = {
    "s3.endpoint": service.endpoint,
    "client.region": service.region,
    "s3.path-style-access": service.path_style_access,
    "s3.access-key-id": aws.access_key_id,
    "s3.secret-access-key": aws.secret_access_key,
    "s3.session-token": aws.session_token,
    "azure.sas-token": objectIn(reply.azure_user_delegation_sas).sas_token,
    "gcs.oauth-token": objectIn(reply.gcp_oauth_token).oauth_token,
  };
  return vendedOf(config, reply.expiration_time);
}

async function openWith(
  location: string,
  settings: StorageSettings,
  vend: Vend,
  right: Right,
  signal: AbortSignal | undefined,
): Promise<Store> {
  let first: Vended | undefined;
  try {
    first = await vend(right, signal);
  } catch (refusal) {
    // The catalog has no credentials for this store, so the caller's own may serve. A denial is final.
    if (!hasStatus(refusal, 400, 404)) throw refusal;
    const own = openStore(location, settings);
    return (await own.catch((error) => Promise.reject(hasCode(error, "MISSING_CREDENTIALS") ? refusal : error))).store;
  }
  if (first === undefined) return (await openStore(location, settings)).store;
  let unused: Vended | undefined = first;
  const credentials = async (): Promise<object> => {
    try {
      const next = unused ?? (await vend(right));
      unused = undefined;
      if (next === undefined) throw malformedReply("storage credentials");
      return next.credentials;
    } catch (error) {
      if (!(error instanceof CodedError)) throw error;
      // A store hides what a provider throws, unless that is of its own kind, which holds no secret.
      throw new StorageError(error.code === "ACCESS_DENIED" ? error.code : "STORAGE_FAILED", error.message);
    }
  };
  const own = Object.fromEntries(Object.entries(settings).filter(([, value]) => value !== undefined));
  return (await openStore(location, { ...first.settings, ...own, credentials } as StorageSettings)).store;
}

/** Opens on first use, and again after a failure. */
function lazily(open: () => Promise<Store>): () => Promise<Store> {
  let opening: Promise<Store> | undefined;
  return () => {
    opening ??= open().catch((error: unknown) => {
      opening = undefined;
      throw error;
    });
    return opening;
  };
}

class VendedStore implements Store {
  readonly url: string;
  readonly #root: string;
  readonly #reader: Store;
  readonly #writer: () => Promise<Store>;
  /** For files outside the table, such as a clone's, which the catalog's credentials do not reach. */
  readonly #own: () => Promise<Store>;

  constructor(root: string, reader: Store, writer: () => Promise<Store>, own: () => Promise<Store>) {
    this.url = reader.url;
    this.#root = root;
    this.#reader = reader;
    this.#writer = lazily(writer);
    this.#own = lazily(own);
  }

  async get(key: string, options?: CallOptions): Promise<Uint8Array> {
    return (await this.#toRead(key)).get(key, options);
  }

  async getRange(key: string, offset: number, length: number, options?: CallOptions): Promise<Uint8Array> {
    return (await this.#toRead(key)).getRange(key, offset, length, options);
  }

  async head(key: string, options?: CallOptions): Promise<ObjectInfo | undefined> {
    return (await this.#toRead(key)).head(key, options);
  }

  async *list(prefix: string, options?: ListOptions): AsyncGenerator<ObjectInfo[]> {
    yield* (await this.#toRead(prefix)).list!(prefix, options);
  }

  async put(key: string, bytes: Uint8Array, options?: CallOptions): Promise<void> {
    const taken = new Uint8Array(bytes);
    return (await this.#toWrite(key)).put(key, taken, options);
  }

  async putIfAbsent(key: string, bytes: Uint8Array, options?: CallOptions): Promise<boolean> {
    const taken = new Uint8Array(bytes);
    return (await this.#toWrite(key)).putIfAbsent(key, taken, options);
  }

  upload(key: string, options?: CallOptions): Upload {
    let started: Promise<Upload> | undefined;
    const start = (): Promise<Upload> => {
      started ??= this.#toWrite(key).then((store) => store.upload(key, options));
      return started;
    };
    return {
      write: async (bytes) => (await start()).write(bytes),
      finish: async () => (await start()).finish(),
      abort: async () => (await started?.catch(() => undefined))?.abort(),
    };
  }

  async delete(keys: readonly string[], options?: CallOptions): Promise<void> {
    const inside = keys.filter((key) => key.startsWith(this.#root));
    const outside = keys.filter((key) => !key.startsWith(this.#root));
    for (const group of [inside, outside])
      if (group.length > 0) await (await this.#toWrite(group[0]!)).delete(group, options);
  }

  #toRead(key: string): Store | Promise<Store> {
    return key.startsWith(this.#root) ? this.#reader : this.#own();
  }

  #toWrite(key: string): Promise<Store> {
    return key.startsWith(this.#root) ? this.#writer() : this.#own();
  }
}

export async function openVendedStore(
  location: string,
  settings: StorageSettings,
  vend: Vend,
  signal: AbortSignal | undefined,
): Promise<OpenedStore> {
  const { scheme, key } = parseLocation(location);
  const hasOwn = "credentials" in settings && settings.credentials !== undefined;
  if (hasOwn || !["s3", "az", "gs"].includes(scheme)) return openStore(location, settings);
  const store = new VendedStore(
    key === "" ? "" : `${key}/`,
    await openWith(location, settings, vend, "READ", signal),
    () => openWith(location, settings, vend, "READ_WRITE", undefined),
    async () => (await openStore(location, settings)).store,
  );
  return { store, key };
}

import { hasCode, VarveError } from "@varve/base";
import { StorageError } from "@varve/storage";
import {
  type Call,
  Client,
  Credentials,
  type Environment,
  type Expiring,
  formatQuery,
  isSuccess,
  parseEndpoint,
  type RequestOptions,
  type Signed,
  secretText,
  textOf,
  utf8,
  variablesOf,
} from "@varve/storage/requests";
import { type Explain, objectIn, Service } from "../service.ts";

export interface BearerToken extends Expiring {
  readonly token: string;
}

export interface UnitySettings extends RequestOptions {
  /** The server, or the Databricks workspace. By default DATABRICKS_HOST. */
  readonly url?: string | undefined;
  /** A function is called again before its token expires, and when that is turned down. By default DATABRICKS_TOKEN. */
  readonly token?: string | (() => string | BearerToken | Promise<string | BearerToken>) | undefined;
  /** For OAuth's client credentials. By default DATABRICKS_CLIENT_ID and DATABRICKS_CLIENT_SECRET. */
  readonly clientId?: string | undefined;
  readonly clientSecret?: string | undefined;
  /** Where those are exchanged for tokens. By default the workspace's `/oidc/v1/token`. */
  readonly tokenUrl?: string | undefined;
  /** `all-apis` by default. */
  readonly scope?: string | undefined;
  /** The variables that stand in for missing settings. Defaults to `process.env`; `{}` ignores it. */
  readonly env?: Environment | undefined;
}

export const UNITY_OPTIONS = ["url", "token", "clientId", "clientSecret", "tokenUrl", "scope"];

const API_ROOT = "/api/2.1/unity-catalog";

function invalidSetting(option: string, requirement: string): VarveError {
  return new VarveError("INVALID_OPTION", `The catalog setting "${option}" must be ${requirement}.`, { option });
}

/** Takes a URL as people paste it: with no scheme, with a workspace's `?o=`, or with the API's own path. */
function baseUrl(option: string, given: string): string {
  try {
    const url = given.trim().replace(/[?#].*/, "");
    return parseEndpoint(url.includes("://") ? url : `https://${url}`).replace(API_ROOT, "");
  } catch {
    throw invalidSetting(option, "an http:// or https:// URL with no user or password");
  }
}

function clientTokens(url: string, settings: UnitySettings): () => Promise<BearerToken> {
  const { clientId, clientSecret, scope = "all-apis" } = settings;
  if (typeof clientId !== "string" || typeof clientSecret !== "string")
    throw invalidSetting("clientSecret", "given with clientId, both as text");
  const tokenUrl = settings.tokenUrl === undefined ? `${url}/oidc/v1/token` : baseUrl("tokenUrl", settings.tokenUrl);
  const headers = {
    authorization: `Basic ${btoa(`${encodeURIComponent(clientId)}:${encodeURIComponent(clientSecret)}`)}`,
    "content-type": "application/x-www-form-urlencoded",
  };
  const { origin, pathname } = new URL(tokenUrl);
  const client = new Client(origin, { sign: async () => ({ url: tokenUrl, headers }) }, settings);
  const body = utf8(new URLSearchParams({ grant_type: "client_credentials", scope }).toString());
  return async () => {
    const askedAt = Date.now();
    const purpose = { verb: "start a session with", key: pathname.slice(1), signal: undefined } as const;
    const reply = await client.send({ method: "POST", path: "", body }, purpose);
    const granted = objectIn(await new Response(textOf(reply)).json().catch(() => undefined));
    if (isSuccess(reply) && typeof granted.access_token === "string") {
      const seconds = Number(granted.expires_in);
      return { token: granted.access_token, expiration: seconds > 0 ? askedAt + seconds * 1000 : undefined };
    }
    // The rest of the answer may quote the secret.
    const serviceCode = /^(?:invalid|unauthorized|unsupported)_[a-z_]+$/.exec(String(granted.error))?.[0];
    const message = `${tokenUrl} gave no token (status ${reply.status}${serviceCode ? ` ${serviceCode}` : ""}). Check the client's id and secret.`;
    throw new StorageError("ACCESS_DENIED", message, { status: reply.status, serviceCode });
  };
}

function withVariables(settings: UnitySettings): UnitySettings & { readonly url: string } {
  const variables = variablesOf(settings);
  const host = variables("DATABRICKS_HOST");
  if (settings.url === undefined && host === undefined) {
    const message =
      "No Unity Catalog is set. Set DATABRICKS_HOST and DATABRICKS_TOKEN, or pass catalog: { url, token }.";
    throw new VarveError("CATALOG_NOT_SET", message);
  }
  const url = baseUrl("url", settings.url ?? host!);
  const hasOwn = (settings.token ?? settings.clientId ?? settings.clientSecret) !== undefined;
  // A secret in the environment goes only to the server that the environment names.
  if (hasOwn || host === undefined || baseUrl("DATABRICKS_HOST", host) !== url) return { ...settings, url };
  const token = variables("DATABRICKS_TOKEN");
  if (token !== undefined) return { ...settings, url, token };
  return {
    ...settings,
    url,
    clientId: variables("DATABRICKS_CLIENT_ID"),
    clientSecret: variables("DATABRICKS_CLIENT_SECRET"),
  };
}

/** Undefined for a server that asks for no token. */
function tokensFor(settings: UnitySettings & { readonly url: string }): Credentials<BearerToken, string> | undefined {
  const { url, token, clientId, clientSecret } = settings;
  const isClient = (clientId ?? clientSecret) !== undefined;
  if (token !== undefined && isClient) throw invalidSetting("token", "left out when clientId is given");
  if (token === undefined && !isClient) return undefined;
  const asToken = (given: string | BearerToken): BearerToken => (typeof given === "object" ? given : { token: given });
  const check = (given: BearerToken): string => {
    try {
      return secretText("token", given.token.trim());
    } catch {
      throw invalidSetting("token", "ASCII text with no spaces or line breaks");
    }
  };
  if (token === undefined) return new Credentials(clientTokens(url, settings), check);
  return new Credentials(typeof token === "function" ? async () => asToken(await token()) : asToken(token), check);
}

/** The server's API, with a token on each request. */
export function signIn(given: UnitySettings): Service {
  const settings = withVariables(given);
  const tokens = tokensFor(settings);
  let recent: string[] = [];
  const signer = {
    async sign({ path, query, headers }: Call): Promise<Signed> {
      const token = await tokens?.get();
      if (token !== undefined && !recent.includes(token)) recent = [token, ...recent.slice(0, 2)];
      const url = settings.url + API_ROOT + path + formatQuery(query);
      return { url, headers: { ...headers, ...(token && { authorization: `Bearer ${token}` }) } };
    },
    renew: () => tokens?.renew() ?? false,
  };
  const explain: Explain = (body) => {
    const { type = body.error_code, message = body.message } = objectIn(body.error);
    const hide = (text: string): string => recent.reduce((rest, token) => rest.replaceAll(token, "***"), text);
    return { code: typeof type === "string" && hide(type), message: typeof message === "string" && hide(message) };
  };
  return new Service(settings.url, signer, explain, settings);
}

/** Whether the server has no such endpoint, or does not serve this table by it. */
export function lacksDeltaApi(error: unknown): boolean {
  if (!hasCode(error, "CATALOG_FAILED")) return false;
  const { status, serviceCode = "" } = error;
  return (
    serviceCode === "UnsupportedTableFormatException" ||
    ([404, 405, 501].includes(status ?? 0) && !serviceCode.startsWith("NoSuch"))
  );
}

import { invalidOption } from "../errors.ts";
import type { Signer } from "../remote/client.ts";
import { Credentials, secretText } from "../remote/credentials.ts";
import { type Call, formatQuery, fromBase64, type Signed, toBase64, utf8 } from "../remote/messages.ts";
import type { Account, AzureCredentials } from "./account.ts";

type Secret = { readonly key: Promise<CryptoKey> } | { readonly sas: string } | { readonly token: string };

const SERVICE_VERSION = "2023-11-03";
/** The standard headers that a Shared Key signature covers, in its order. */
const SIGNED_HEADERS = [
  "content-encoding",
  "content-language",
  "content-length",
  "content-md5",
  "content-type",
  "date",
  "if-modified-since",
  "if-match",
  "if-none-match",
  "if-unmodified-since",
  "range",
];

export class AzureSigner implements Signer {
  readonly #account: string;
  readonly #base: string;
  readonly #credentials: Credentials<AzureCredentials, Secret> | undefined;

  constructor({ name, endpoint, credentials }: Account, container: string) {
    this.#account = name;
    this.#base = `${endpoint}/${container}`;
    if (credentials === "anonymous") return;
    const source = typeof credentials === "function" ? async () => withExpiration(await credentials()) : credentials;
    this.#credentials = new Credentials(source, toSecret);
  }

  sign(call: Call): Promise<Signed> {
    return this.signUnversioned({ ...call, headers: { ...call.headers, "x-ms-version": SERVICE_VERSION } });
  }

  /** The requests inside a batch take their version from it, and must not state one. */
  async signUnversioned(call: Call): Promise<Signed> {
    const secret = await this.#credentials?.get();
    const url = this.#base + call.path + formatQuery(call.query, secret && "sas" in secret ? secret.sas : "");
    const headers: Record<string, string> = { ...call.headers, "x-ms-date": new Date().toUTCString() };
    if (secret && "token" in secret) headers.authorization = `Bearer ${secret.token}`;
    if (secret && "key" in secret) {
      const text = stringToSign(this.#account, call, new URL(url).pathname, headers);
      const signature = await crypto.subtle.sign("HMAC", await secret.key, utf8(text));
      headers.authorization = `SharedKey ${this.#account}:${toBase64(signature)}`;
    }
    return { url, headers };
  }

  renew(): boolean {
    return this.#credentials?.renew() ?? false;
  }
}

function stringToSign(account: string, call: Call, path: string, own: Readonly<Record<string, string>>): string {
  const headers: Record<string, string> = { ...own, "content-length": String(call.body?.length || "") };
  const query = call.query ?? {};
  const extensions = Object.keys(headers).filter((name) => name.startsWith("x-ms-"));
  const parameters = Object.keys(query)
    .filter((name) => query[name] !== undefined)
    .sort();
  return [
    call.method,
    ...SIGNED_HEADERS.map((name) => headers[name] ?? ""),
    ...extensions.sort().map((name) => `${name}:${headers[name]}`),
    `/${account}${path}`,
    ...parameters.map((name) => `${name.toLowerCase()}:${query[name]}`),
  ].join("\n");
}

function withExpiration(given: AzureCredentials): AzureCredentials {
  const stated = typeof given === "object" && given && "token" in given ? given.expiresOnTimestamp : undefined;
  return stated === undefined ? given : { ...given, expiration: stated };
}

function toSecret(given: AzureCredentials): Secret {
  if ("token" in given) return { token: secretText("token", given.token) };
  if ("sas" in given) return { sas: secretText("sas", given.sas).replace(/^\?/, "") };
  if (!("accountKey" in given)) throw invalidOption("credentials", 'an object with "accountKey", "sas" or "token"');
  const bytes = fromBase64(secretText("accountKey", given.accountKey));
  if (!bytes) throw invalidOption("credentials.accountKey", "base64 text");
  return { key: crypto.subtle.importKey("raw", bytes, { name: "HMAC", hash: "SHA-256" }, false, ["sign"]) };
}

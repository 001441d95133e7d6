import { invalidOption, StorageError } from "../errors.ts";
import {
  type CredentialSource,
  Credentials,
  type Expiring,
  missingCredentials,
  secretText,
} from "../remote/credentials.ts";
import { fromBase64, toBase64, utf8 } from "../remote/messages.ts";
import { isTrue, type Variables } from "../remote/options.ts";

export interface GcsToken extends Expiring {
  /** An OAuth 2.0 access token. */
  readonly token: string;
}

export interface GcsServiceAccount {
  /** The contents of a service account's key file, as text or parsed. */
  readonly serviceAccount: string | object;
}

export type GcsCredentials = CredentialSource<GcsToken> | GcsServiceAccount;

const SCOPE = "https://www.googleapis.com/auth/devstorage.read_write";
const TOKEN_SECONDS = 3600;

/** Gives bearer tokens, or undefined for anonymous access. */
export function bearerTokens(source: GcsCredentials): Credentials<GcsToken, string> | undefined {
  if (source === "anonymous") return undefined;
  const isAccount = typeof source === "object" && "serviceAccount" in source;
  return new Credentials(isAccount ? selfSignedTokens(source.serviceAccount) : source, ({ token }) =>
    secretText("token", token),
  );
}

export function credentialsFrom(variables: Variables, store: string): GcsCredentials {
  if (isTrue(variables("GOOGLE_SKIP_SIGNATURE"))) return "anonymous";
  const token = variables("GOOGLE_OAUTH_ACCESS_TOKEN");
  if (token) return { token };
  const key = variables("GOOGLE_SERVICE_ACCOUNT_KEY");
  if (key) return { serviceAccount: key };
  const path = variables("GOOGLE_APPLICATION_CREDENTIALS", "GOOGLE_SERVICE_ACCOUNT");
  if (path) return { serviceAccount: readKeyFile(path) };
  throw missingCredentials(
    store,
    "GOOGLE_APPLICATION_CREDENTIALS or GOOGLE_OAUTH_ACCESS_TOKEN",
    "GOOGLE_SKIP_SIGNATURE",
  );
}

function readKeyFile(path: string): string {
  try {
    return process.getBuiltinModule("node:fs").readFileSync(path, "utf8");
  } catch {
    // The variable is often set to the key itself by mistake, so its value is not shown.
    const message = "The file that GOOGLE_APPLICATION_CREDENTIALS or GOOGLE_SERVICE_ACCOUNT names cannot be read.";
    throw new StorageError("MISSING_CREDENTIALS", message);
  }
}

function parseKeyFile(file: string | object): Record<string, unknown> {
  try {
    return { ...(typeof file === "string" ? JSON.parse(file) : file) };
  } catch {
    throw invalidOption("credentials.serviceAccount", "the JSON of a key file");
  }
}

/** Cloud Storage accepts a JWT that the account signs itself, so no token endpoint is involved. */
function selfSignedTokens(file: string | object): () => Promise<GcsToken> {
  const { client_email: email, private_key: pem, private_key_id: kid } = parseKeyFile(file);
  if (typeof email !== "string" || typeof pem !== "string") {
    const reason = "The Google credentials are not a service account key, with client_email and private_key.";
    const message = `${reason} For other kinds, pass "credentials" a function that gives an access token.`;
    throw new StorageError("MISSING_CREDENTIALS", message, { reason });
  }
  return async () => {
    const algorithm = { name: "RSASSA-PKCS1-v1_5", hash: "SHA-256" };
    const der = fromBase64(pem.replace(/-----[A-Z ]+-----|\s/g, "")) ?? new Uint8Array(0);
    const key = await crypto.subtle.importKey("pkcs8", der, algorithm, false, ["sign"]).catch(() => {
      throw invalidOption("credentials.serviceAccount", "a key file whose private_key is RSA in PKCS #8");
    });
    const iat = Math.floor(Date.now() / 1000);
    const claims = { iss: email, sub: email, scope: SCOPE, iat, exp: iat + TOKEN_SECONDS };
    const parts = [{ alg: "RS256", typ: "JWT", kid }, claims].map((part) => utf8(JSON.stringify(part)).buffer);
    const content = parts.map(toBase64Url).join(".");
    const signature = await crypto.subtle.sign(algorithm, key, utf8(content));
    return { token: `${content}.${toBase64Url(signature)}`, expiration: claims.exp * 1000 };
  };
}

function toBase64Url(bytes: ArrayBuffer): string {
  return toBase64(bytes).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

import { invalidOption, StorageError } from "../errors.ts";

export interface Expiring {
  /** When the credentials stop working: a `Date` or epoch milliseconds. A provider is called again before then. */
  readonly expiration?: Date | number | undefined;
}

/** Credentials, a function that gives fresh ones, or "anonymous" for public data. */
export type CredentialSource<T> = T | (() => T | Promise<T>) | "anonymous";

const EARLY_REFRESH_MS = 5 * 60_000;

/** Holds checked credentials, and gets new ones from a provider before they expire or once they are turned down. */
export class Credentials<Given extends Expiring, Ready> {
  readonly #provider: (() => Given | Promise<Given>) | undefined;
  readonly #prepare: (given: Given) => Ready;
  #ready: Ready | undefined;
  #refreshAt = Number.POSITIVE_INFINITY;
  #expiresAt = Number.POSITIVE_INFINITY;
  #refreshing: Promise<Ready> | undefined;

  /** `prepare` checks what was given, and throws if it will not do. */
  constructor(source: Given | (() => Given | Promise<Given>), prepare: (given: Given) => Ready) {
    this.#prepare = (given) => {
      if (typeof given === "object" && given !== null) return prepare(given);
      throw invalidOption("credentials", 'an object, a function that gives one, or "anonymous"');
    };
    if (typeof source === "function") this.#provider = source;
    else this.#ready = this.#prepare(source);
  }

  async get(): Promise<Ready> {
    if (this.#ready !== undefined && Date.now() < this.#refreshAt) return this.#ready;
    this.#refreshing ??= this.#refresh().finally(() => {
      this.#refreshing = undefined;
    });
    return await this.#refreshing;
  }

  renew(): boolean {
    if (this.#provider) this.#ready = undefined;
    return this.#provider !== undefined;
  }

  async #refresh(): Promise<Ready> {
    let given: Given;
    try {
      given = await this.#provider!();
    } catch (error) {
      if (this.#ready !== undefined && Date.now() < this.#expiresAt) return this.#ready;
      if (error instanceof StorageError) throw error;
      const message =
        `The credentials provider threw ${error instanceof Error ? error.name : "a value"}. ` +
        "Its message may hold a secret and is not shown: call the provider yourself to see it.";
      throw new StorageError("MISSING_CREDENTIALS", message);
    }
    this.#ready = this.#prepare(given);
    this.#expiresAt = Number(given.expiration ?? Number.POSITIVE_INFINITY);
    this.#refreshAt = this.#expiresAt - Math.min(EARLY_REFRESH_MS, Math.max(0, this.#expiresAt - Date.now()) / 2);
    return this.#ready;
  }
}

/** Checks a value that goes into a header or a query, before the platform can reject it by quoting it. */
export function secretText(field: string, value: unknown): string {
  if (typeof value === "string" && /^[\x21-\x7e]+$/.test(value)) return value;
  throw invalidOption(`credentials.${field}`, "ASCII text with no spaces or line breaks");
}

export function missingCredentials(store: string, variables: string, anonymous: string): StorageError {
  const reason = `There are no credentials for ${store}. Set ${variables}. For public data, set ${anonymous}=true.`;
  const message = `${reason} A program can pass the "credentials" setting instead, or credentials: "anonymous".`;
  return new StorageError("MISSING_CREDENTIALS", message, { store, reason });
}

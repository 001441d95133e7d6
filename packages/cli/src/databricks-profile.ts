import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { VarveError } from "@varve/base";
import type { BearerToken, UnitySettings } from "@varve/catalog";
import { StorageError } from "@varve/storage";
import type { Io } from "./io.ts";
import { profilePath, readSections } from "./profile-files.ts";

/** After `databricks auth login`, only Databricks' own command can renew the token. */
async function signedInToken(env: Io["env"], profile: string): Promise<BearerToken> {
  try {
    const program = env.DATABRICKS_CLI_PATH || "databricks";
    const { stdout } = await promisify(execFile)(program, ["auth", "token", `--profile=${profile}`], { env });
    const { access_token: token, expiry } = JSON.parse(stdout);
    return { token, expiration: Date.parse(expiry) || undefined };
  } catch {
    // What it printed may hold a token.
    const message = `Databricks' command gave no token for the profile ${profile}. Install it, and run: databricks auth login --profile ${profile}`;
    throw new StorageError("MISSING_CREDENTIALS", message);
  }
}

/** The workspace and the sign-in of a profile in `.databrickscfg`. DATABRICKS_HOST comes before the default profile. */
export async function databricksSettings(env: Io["env"], chosen: string | undefined): Promise<UnitySettings> {
  const named = chosen ?? (env.DATABRICKS_CONFIG_PROFILE || undefined);
  if (named === undefined && env.DATABRICKS_HOST) return {};
  const path = profilePath(env, env.DATABRICKS_CONFIG_FILE, ".databrickscfg");
  const name = named ?? "DEFAULT";
  const profiles = await readSections(path);
  const profile = profiles.get(name);
  const url = profile?.get("host");
  if (profile === undefined || url === undefined) {
    if (named === undefined) return {};
    const known = [...profiles].filter(([, section]) => section.has("host")).map(([title]) => title);
    const message = `${path ?? "~/.databrickscfg"} has no profile ${name} with a host. It has: ${known.join(", ") || "none"}.`;
    throw new VarveError("CATALOG_NOT_SET", message);
  }
  const [token, clientId, clientSecret] = ["token", "client_id", "client_secret"].map((key) => profile.get(key));
  const kind = profile.get("auth_type") ?? (token ? "pat" : clientId ? "oauth-m2m" : "databricks-cli");
  if (kind === "pat" && token) return { url, token };
  if (kind === "oauth-m2m") return { url, clientId, clientSecret };
  return { url, token: () => signedInToken(env, name) };
}

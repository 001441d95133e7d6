import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { hasCode, VarveError } from "@varve/base";
import type { Io } from "./io.ts";

/** A section's settings. One that is indented under another, as `s3 =` has them, is named "s3.endpoint_url". */
type Section = ReadonlyMap<string, string>;

export interface ProfileSettings {
  endpoint?: string;
  region?: string;
  pathStyle?: boolean;
}

function parseSections(text: string): Map<string, Section> {
  const sections = new Map<string, Map<string, string>>();
  let section: Map<string, string> | undefined;
  let parent: { name: string; indent: number } | undefined;
  for (const line of text.split(/\r?\n/).map((whole) => whole.replace(/(^|\s)[#;].*/, ""))) {
    const title = /^\s*\[(.*)\]/.exec(line)?.[1]?.replace(/["']/g, "").trim().replace(/\s+/, " ");
    if (title !== undefined) {
      section = sections.get(title) ?? new Map();
      sections.set(title, section);
      parent = undefined;
    }
    const [, { length: indent } = "", name, value] = /^(\s*)(\w+)\s*=\s*(.*?)\s*$/.exec(line) ?? [];
    if (name === undefined) continue;
    if (parent && indent <= parent.indent) parent = undefined;
    if (value) section?.set(parent ? `${parent.name}.${name}` : name, value);
    else parent ??= { name, indent };
  }
  return sections;
}

async function readSections(path: string | undefined): Promise<Map<string, Section>> {
  try {
    return parseSections(path === undefined ? "" : await readFile(path, "utf8"));
  } catch (cause) {
    if (hasCode(cause, "ENOENT", "ENOTDIR")) return new Map();
    const message = `${path} cannot be read, and may name the S3 endpoint. Check it, or set AWS_ENDPOINT_URL.`;
    throw new VarveError("ACCESS_DENIED", message, { path, cause });
  }
}

/**
 * Where the AWS profile in use sends S3 requests, as far as no variable says so. Without this, the keys of a profile
 * for another service would be sent to AWS.
 */
export async function awsProfileSettings(env: Io["env"]): Promise<ProfileSettings> {
  if (env.AWS_ENDPOINT_URL_S3 || env.AWS_ENDPOINT_URL || env.AWS_ENDPOINT) return {};
  const home = env.HOME || env.USERPROFILE;
  const pathOf = (given: string | undefined, name: string): string | undefined =>
    given ? given.replace(/^~(?=[/\\])/, () => home ?? "~") : home && join(home, ".aws", name);
  const config = await readSections(pathOf(env.AWS_CONFIG_FILE, "config"));
  const credentials = await readSections(pathOf(env.AWS_SHARED_CREDENTIALS_FILE, "credentials"));
  const name = env.AWS_PROFILE || env.AWS_DEFAULT_PROFILE || "default";
  const configured = config.get(`profile ${name}`) ?? (name === "default" ? config.get(name) : undefined);
  const profile = new Map([...(configured ?? []), ...(credentials.get(name) ?? [])]);

  const ignores = env.AWS_IGNORE_CONFIGURED_ENDPOINT_URLS || profile.get("ignore_configured_endpoint_urls");
  const services = config.get(`services ${profile.get("services")}`);
  const endpoint = services?.get("s3.endpoint_url") ?? profile.get("s3.endpoint_url") ?? profile.get("endpoint_url");
  const region = env.AWS_REGION || env.AWS_DEFAULT_REGION ? undefined : profile.get("region");
  const style = profile.get("s3.addressing_style");
  return {
    ...(endpoint && ignores?.toLowerCase() !== "true" && { endpoint }),
    ...(region && { region }),
    ...((style === "path" || style === "virtual") && { pathStyle: style === "path" }),
  };
}

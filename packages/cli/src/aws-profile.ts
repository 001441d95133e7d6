import type { Io } from "./io.ts";
import { profilePath, readSections } from "./profile-files.ts";

export interface ProfileSettings {
  endpoint?: string;
  region?: string;
  pathStyle?: boolean;
}

/**
 * Where the AWS profile in use sends a service's requests, as far as no variable says so. Without this, the keys of a
 * profile for another provider would be sent to AWS.
 */
export async function awsProfileSettings(env: Io["env"], service: "s3" | "glue" = "s3"): Promise<ProfileSettings> {
  const isS3 = service === "s3";
  const hasEndpoint =
    env[`AWS_ENDPOINT_URL_${service.toUpperCase()}`] || env.AWS_ENDPOINT_URL || (isS3 && env.AWS_ENDPOINT);
  if (hasEndpoint && isS3) return {};
  const config = await readSections(profilePath(env, env.AWS_CONFIG_FILE, ".aws", "config"));
  const credentials = await readSections(profilePath(env, env.AWS_SHARED_CREDENTIALS_FILE, ".aws", "credentials"));
  const name = env.AWS_PROFILE || env.AWS_DEFAULT_PROFILE || "default";
  const configured = config.get(`profile ${name}`) ?? (name === "default" ? config.get(name) : undefined);
  const profile = new Map([...(configured ?? []), ...(credentials.get(name) ?? [])]);

  const ignores = env.AWS_IGNORE_CONFIGURED_ENDPOINT_URLS || profile.get("ignore_configured_endpoint_urls");
  const services = config.get(`services ${profile.get("services")}`);
  const own = `${service}.endpoint_url`;
  const endpoint = services?.get(own) ?? profile.get(own) ?? profile.get("endpoint_url");
  const region = env.AWS_REGION || env.AWS_DEFAULT_REGION ? undefined : profile.get("region");
  const style = isS3 && profile.get("s3.addressing_style");
  return {
    ...(endpoint && !hasEndpoint && ignores?.toLowerCase() !== "true" && { endpoint }),
    ...(region && { region }),
    ...((style === "path" || style === "virtual") && { pathStyle: style === "path" }),
  };
}

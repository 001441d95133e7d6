import { VarveError } from "@varve/base";
import {
  Credentials,
  checkAwsCredentials,
  type Environment,
  parseEndpoint,
  type RequestOptions,
  RequestSigner,
  type S3Credentials,
  type Signer,
  variablesOf,
} from "@varve/storage/requests";
import { type Explain, Service } from "../service.ts";

export interface GlueSettings extends RequestOptions {
  /** By default AWS_REGION or AWS_DEFAULT_REGION. */
  readonly region?: string | undefined;
  /** By default AWS_ENDPOINT_URL_GLUE or AWS_ENDPOINT_URL, or else the region's own. */
  readonly endpoint?: string | undefined;
  /** By default AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and AWS_SESSION_TOKEN. */
  readonly credentials?: S3Credentials | (() => S3Credentials | Promise<S3Credentials>) | undefined;
  /** The account whose catalog it is. By default the caller's. */
  readonly catalogId?: string | undefined;
  /** The variables that stand in for missing settings. Defaults to `process.env`; `{}` ignores it. */
  readonly env?: Environment | undefined;
}

export const GLUE_OPTIONS = ["region", "endpoint", "credentials", "catalogId"];

/** AWS's words for a bad signature quote the request, with its session token. */
const explain: Explain = ({ __type: code, Message, message = Message }) => ({
  code,
  message: /EntityNotFound|AlreadyExists|InvalidInput|Validation|AccessDenied/.test(String(code)) ? message : undefined,
});

export function signIn(settings: GlueSettings): Service {
  const variables = variablesOf(settings);
  const region = settings.region ?? variables("AWS_REGION", "AWS_DEFAULT_REGION");
  // Each region has a catalog of its own, so a default could find another table of the same name.
  if (region === undefined)
    throw new VarveError("CATALOG_NOT_SET", "Glue needs a region. Set AWS_REGION, or pass catalog: { region }.");
  if (!/^[\w-]+$/.test(region))
    throw new VarveError("INVALID_OPTION", 'The catalog setting "region" must be a name such as eu-west-1.', {
      option: "region",
    });
  const own = `https://glue.${region}.amazonaws.com${region.startsWith("cn-") ? ".cn" : ""}`;
  const endpoint = parseEndpoint(settings.endpoint ?? variables("AWS_ENDPOINT_URL_GLUE", "AWS_ENDPOINT_URL") ?? own);
  const [accessKeyId, secretAccessKey] = [variables("AWS_ACCESS_KEY_ID"), variables("AWS_SECRET_ACCESS_KEY")];
  const source =
    settings.credentials ??
    (accessKeyId && secretAccessKey
      ? { accessKeyId, secretAccessKey, sessionToken: variables("AWS_SESSION_TOKEN") }
      : undefined);
  if (source === undefined) {
    const reason = "There are no credentials for Glue. Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.";
    throw new VarveError("MISSING_CREDENTIALS", `${reason} A program can pass catalog: { credentials } instead.`, {
      reason,
    });
  }
  const credentials = new Credentials(source, checkAwsCredentials);
  const signer: Signer = {
    async sign({ method, headers = {}, body }) {
      const { accessKeyId, secretAccessKey, sessionToken } = await credentials.get();
      const request = { method, url: `${endpoint}/`, headers, body: new TextDecoder().decode(body) };
      const scope = { service: "glue", region, accessKeyId, secretAccessKey, ...(sessionToken && { sessionToken }) };
      const signed = await new RequestSigner({ ...request, ...scope }).sign();
      return { url: request.url, headers: Object.fromEntries(signed.headers) };
    },
    renew: () => credentials.renew(),
  };
  return new Service(endpoint, signer, explain, settings);
}

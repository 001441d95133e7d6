import { invalidOption } from "../errors.ts";
import type { Signer } from "../remote/client.ts";
import {
  type CredentialSource,
  Credentials,
  type Expiring,
  missingCredentials,
  secretText,
} from "../remote/credentials.ts";
import { type Call, formatQuery, type Reply, type Signed } from "../remote/messages.ts";
import { type CloudOptions, flag, isTrue, parseEndpoint, type Variables, variablesOf } from "../remote/options.ts";
import { RequestSigner } from "./signature.ts";

/** The shape that the AWS SDK's credential providers give. */
export interface S3Credentials extends Expiring {
  readonly accessKeyId: string;
  readonly secretAccessKey: string;
  readonly sessionToken?: string | undefined;
}

export interface S3Options extends CloudOptions {
  readonly credentials?: CredentialSource<S3Credentials> | undefined;
  /** Defaults to us-east-1. On AWS a wrong region costs one request, after which the right one is used. */
  readonly region?: string | undefined;
  /** Puts the bucket in the path, not the host name. Defaults to true with an `endpoint`. */
  readonly pathStyle?: boolean | undefined;
  /** Accepts the charges of a Requester Pays bucket. */
  readonly requesterPays?: boolean | undefined;
  /** Headers sent when an object is created, such as `x-amz-server-side-encryption`. */
  readonly writeHeaders?: Readonly<Record<string, string>> | undefined;
}

const REGION = /^[\w-]+$/;

export class S3Signer implements Signer {
  readonly endpoint: string | undefined;
  readonly #bucket: string;
  readonly #pathStyle: boolean;
  readonly #payer: Readonly<Record<string, string>>;
  readonly #credentials: Credentials<S3Credentials, S3Credentials> | undefined;
  readonly #signingKeys = new Map<string, ArrayBuffer>();
  #region: string;

  constructor(bucket: string, options: S3Options) {
    const variables = variablesOf(options);
    const endpoint = options.endpoint ?? variables("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL", "AWS_ENDPOINT");
    this.endpoint = endpoint === undefined ? undefined : parseEndpoint(endpoint);
    this.#bucket = bucket;
    // A dot in the name would not match the wildcard certificate, and a host name has no case.
    this.#pathStyle = flag("pathStyle", options.pathStyle) ?? (endpoint !== undefined || !/^[a-z0-9-]+$/.test(bucket));
    this.#payer = flag("requesterPays", options.requesterPays) ? { "x-amz-request-payer": "requester" } : {};
    this.#region = options.region ?? variables("AWS_REGION", "AWS_DEFAULT_REGION") ?? "us-east-1";
    if (!REGION.test(this.#region)) throw invalidOption("region", "a name such as eu-west-1");
    if (!URL.canParse(this.#base())) throw invalidOption("pathStyle", "true when the endpoint is an IP address");
    const source = options.credentials ?? credentialsFrom(variables, bucket);
    this.#credentials = source === "anonymous" ? undefined : new Credentials(source, checkCredentials);
  }

  async sign({ method, path, query, headers: own }: Call): Promise<Signed> {
    const url = `${this.#base()}${path}${formatQuery(query)}`;
    const headers = { ...own, ...this.#payer };
    if (!this.#credentials) return { url, headers };
    const scope = { service: "s3", region: this.#region, cache: this.#signingKeys };
    const signed = await new RequestSigner({
      method,
      url,
      headers,
      ...scope,
      ...(await this.#credentials.get()),
    }).sign();
    return { url, headers: Object.fromEntries(signed.headers) };
  }

  renew(): boolean {
    return this.#credentials?.renew() ?? false;
  }

  reroute(reply: Reply): boolean {
    const region = reply.headers.get("x-amz-bucket-region");
    if (this.endpoint || ![301, 307, 400].includes(reply.status) || !region || !REGION.test(region)) return false;
    this.#region = region;
    return true;
  }

  #base(): string {
    const domain = this.#region.startsWith("cn-") ? "amazonaws.com.cn" : "amazonaws.com";
    const endpoint = this.endpoint ?? `https://s3.${this.#region}.${domain}`;
    return this.#pathStyle ? `${endpoint}/${this.#bucket}` : endpoint.replace("://", `://${this.#bucket}.`);
  }
}

function credentialsFrom(variables: Variables, bucket: string): S3Credentials | "anonymous" {
  if (isTrue(variables("AWS_SKIP_SIGNATURE"))) return "anonymous";
  const accessKeyId = variables("AWS_ACCESS_KEY_ID");
  const secretAccessKey = variables("AWS_SECRET_ACCESS_KEY");
  if (accessKeyId && secretAccessKey)
    return { accessKeyId, secretAccessKey, sessionToken: variables("AWS_SESSION_TOKEN") };
  throw missingCredentials(`s3://${bucket}`, "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY", "AWS_SKIP_SIGNATURE");
}

function checkCredentials({ accessKeyId, secretAccessKey, sessionToken }: S3Credentials): S3Credentials {
  if (typeof secretAccessKey !== "string" || !secretAccessKey)
    throw invalidOption("credentials.secretAccessKey", "text");
  return {
    accessKeyId: secretText("accessKeyId", accessKeyId),
    secretAccessKey,
    sessionToken: sessionToken ? secretText("sessionToken", sessionToken) : undefined,
  };
}

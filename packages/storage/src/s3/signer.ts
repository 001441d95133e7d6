import { invalidOption } from "../errors.ts";
import type { Signer } from "../remote/client.ts";
import { type CredentialSource, Credentials, missingCredentials } from "../remote/credentials.ts";
import { type Call, formatQuery, type Reply, type Signed } from "../remote/messages.ts";
import { type CloudOptions, flag, isTrue, parseEndpoint, type Variables, variablesOf } from "../remote/options.ts";
import { CHECKSUM_HEADER, checksumOf, demandsChecksum } from "./checksums.ts";
import { checkAwsCredentials, type S3Credentials } from "./credentials.ts";
import { regionOf, sessionProvider, zoneOf } from "./directory-bucket.ts";
import { RequestSigner } from "./signature.ts";

export interface S3Options extends CloudOptions {
  readonly credentials?: CredentialSource<S3Credentials> | undefined;
  /** Defaults to us-east-1. On AWS a wrong region costs one request, after which the right one is used. */
  readonly region?: string | undefined;
  /** Puts the bucket in the path, not the host name. Defaults to true with an `endpoint`. */
  readonly pathStyle?: boolean | undefined;
  /** Accepts the charges of a Requester Pays bucket. */
  readonly requesterPays?: boolean | undefined;
  /** Headers sent when an object is created, such as `x-amz-server-side-encryption`. Reads repeat those of SSE-C. */
  readonly writeHeaders?: Readonly<Record<string, string>> | undefined;
}

const REGION = /^[\w-]+$/;
const AWS_HOST = /\.amazonaws\.com(?:\.cn)?$/;

export class S3Signer implements Signer {
  readonly endpoint: string | undefined;
  /** Set for a directory bucket. */
  readonly zone: string | undefined;
  /** Always on AWS. Not every service that imitates it takes checksums, so another gets them once it asks. */
  sendsChecksums: boolean;
  readonly #bucket: string;
  readonly #pathStyle: boolean;
  readonly #payer: Readonly<Record<string, string>>;
  readonly #credentials: Credentials<S3Credentials, S3Credentials> | undefined;
  /** What a directory bucket on AWS gives in exchange for the credentials. */
  readonly #session: Credentials<S3Credentials, S3Credentials> | undefined;
  readonly #signingKeys = new Map<string, ArrayBuffer>();
  #region: string;

  constructor(bucket: string, options: S3Options) {
    const variables = variablesOf(options);
    const endpoint = options.endpoint ?? variables("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL", "AWS_ENDPOINT");
    this.endpoint = endpoint === undefined ? undefined : parseEndpoint(endpoint);
    this.#bucket = bucket;
    this.zone = zoneOf(bucket);
    this.sendsChecksums = this.endpoint === undefined || AWS_HOST.test(new URL(this.endpoint).hostname);
    const isZonal = this.zone !== undefined && this.sendsChecksums;
    // A dot in the name would not match the wildcard certificate, and a host name has no case.
    this.#pathStyle =
      flag("pathStyle", options.pathStyle) ?? (!isZonal && (endpoint !== undefined || !/^[a-z0-9-]+$/.test(bucket)));
    this.#payer = flag("requesterPays", options.requesterPays) ? { "x-amz-request-payer": "requester" } : {};
    const ownRegion = isZonal ? regionOf(this.zone!) : undefined;
    this.#region = ownRegion ?? options.region ?? variables("AWS_REGION", "AWS_DEFAULT_REGION") ?? "us-east-1";
    if (!REGION.test(this.#region)) throw invalidOption("region", "a name such as eu-west-1");
    if (!URL.canParse(this.#base())) throw invalidOption("pathStyle", "true when the endpoint is an IP address");
    const source = options.credentials ?? credentialsFrom(variables, bucket);
    this.#credentials = source === "anonymous" ? undefined : new Credentials(source, checkAwsCredentials);
    if (!isZonal || !this.#credentials) return;
    const own: Signer = {
      sign: (call) => this.#signWith(call, this.#credentials),
      renew: () => this.#credentials!.renew(),
    };
    this.#session = new Credentials(sessionProvider(`s3://${bucket}`, own, options), checkAwsCredentials);
  }

  async sign(call: Call): Promise<Signed> {
    // A part's checksum is for its upload to add, which must declare it at the start.
    const isWholeObject = call.method === "PUT" && call.query === undefined;
    const checksum = isWholeObject && this.sendsChecksums && { [CHECKSUM_HEADER]: await checksumOf(call.body!) };
    return this.#signWith({ ...call, headers: { ...call.headers, ...checksum } }, this.#session ?? this.#credentials);
  }

  renew(): boolean {
    return (this.#session ?? this.#credentials)?.renew() ?? false;
  }

  reroute(reply: Reply): boolean {
    if (demandsChecksum(reply)) {
      this.sendsChecksums = true;
      return true;
    }
    const region = reply.headers.get("x-amz-bucket-region");
    if (this.endpoint || ![301, 307, 400].includes(reply.status) || !region || !REGION.test(region)) return false;
    this.#region = region;
    return true;
  }

  async #signWith(
    { method, path, query, headers: own }: Call,
    source: Credentials<S3Credentials, S3Credentials> | undefined,
  ): Promise<Signed> {
    const credentials = await source?.get();
    const url = `${this.#base()}${path}${formatQuery(query)}`;
    const headers: Record<string, string> = { ...own, ...this.#payer };
    if (!credentials) return { url, headers };
    const { accessKeyId, secretAccessKey, sessionToken } = credentials;
    if (sessionToken)
      headers[source === this.#session ? "x-amz-s3session-token" : "x-amz-security-token"] = sessionToken;
    headers["x-amz-content-sha256"] ??= "UNSIGNED-PAYLOAD";
    // The path is escaped already. The signer allows for that by itself only under the name "s3".
    const service = this.#session ? { service: "s3express", singleEncode: true } : { service: "s3" };
    const scope = { ...service, region: this.#region, cache: this.#signingKeys };
    const signed = await new RequestSigner({ method, url, headers, ...scope, accessKeyId, secretAccessKey }).sign();
    return { url, headers: Object.fromEntries(signed.headers) };
  }

  #base(): string {
    const domain = this.#region.startsWith("cn-") ? "amazonaws.com.cn" : "amazonaws.com";
    const service = this.zone === undefined ? "s3" : `s3express-${this.zone}`;
    const endpoint = this.endpoint ?? `https://${service}.${this.#region}.${domain}`;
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

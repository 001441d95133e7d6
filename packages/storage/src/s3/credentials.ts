import type { Expiring } from "../remote/credentials.ts";

/** The shape that the AWS SDK's credential providers give. */
export interface S3Credentials extends Expiring {
  readonly accessKeyId: string;
  readonly secretAccessKey: string;
  readonly sessionToken?: string | undefined;
}

import { invalidOption } from "../errors.ts";
import { type Expiring, secretText } from "../remote/credentials.ts";

/** The shape that the AWS SDK's credential providers give. */
export interface S3Credentials extends Expiring {
  readonly accessKeyId: string;
  readonly secretAccessKey: string;
  readonly sessionToken?: string | undefined;
}

export function checkAwsCredentials({ accessKeyId, secretAccessKey, sessionToken }: S3Credentials): S3Credentials {
  if (typeof secretAccessKey !== "string" || !secretAccessKey)
    throw invalidOption("credentials.secretAccessKey", "text");
  return {
    accessKeyId: secretText("accessKeyId", accessKeyId),
    secretAccessKey,
    sessionToken: sessionToken ? secretText("sessionToken", sessionToken) : undefined,
  };
}

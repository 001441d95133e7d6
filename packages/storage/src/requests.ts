// What the stores make their requests with, for a client of another service, such as a catalog.
export { Client, type Signer } from "./remote/client.ts";
export { Credentials, type Expiring, secretText } from "./remote/credentials.ts";
export { type Call, formatQuery, isSuccess, type Reply, type Signed, textOf, utf8 } from "./remote/messages.ts";
export {
  type Environment,
  parseEndpoint,
  REQUEST_OPTIONS,
  type RequestOptions,
  variablesOf,
} from "./remote/options.ts";
export { checkAwsCredentials, type S3Credentials } from "./s3/credentials.ts";
export { RequestSigner } from "./s3/signature.ts";

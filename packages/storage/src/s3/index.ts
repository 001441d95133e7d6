export { openS3 } from "./service.ts";
export type { S3Credentials, S3Options } from "./signer.ts";

export type { S3Credentials } from "./credentials.ts";
export { openS3 } from "./service.ts";
export type { S3Options } from "./signer.ts";

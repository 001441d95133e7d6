export type { GcsCredentials, GcsServiceAccount, GcsToken } from "./credentials.ts";
export { type GcsOptions, openGcs } from "./service.ts";

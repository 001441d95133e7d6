export type { AzureCredentials, AzureOptions } from "./account.ts";
export { openAzure } from "./service.ts";

export { type ContractCase, type ContractTarget, storeContract } from "./cases.ts";

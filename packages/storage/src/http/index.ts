export { type HttpOptions, openHttp } from "./http-store.ts";

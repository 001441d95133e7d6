export { type LocalOptions, openLocal } from "./local-store.ts";

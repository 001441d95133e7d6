// What only some reads need: variants, old dates and the skipping of pages. `readParquet` loads it on demand.
export { decodeVariant, unshredVariant } from "@varve/columnar";
export { convertLegacyCalendar } from "./old-dates.ts";
export { loadOffsetIndexes, planSelectedPages } from "./page-locations.ts";

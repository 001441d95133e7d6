import { deltaRs } from "../delta-rs.ts";
import { spark } from "../spark.ts";

await Promise.all([spark.stop(), deltaRs.stop()]);

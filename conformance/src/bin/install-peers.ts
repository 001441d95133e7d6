import { installPeers } from "../python.ts";

await installPeers();
await installPeers("requirements-spark.txt");

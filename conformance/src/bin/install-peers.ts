import { installSparkPeer } from "../python.ts";

await installSparkPeer();

// A package's own tarball would ask for `workspace:*`, which npm cannot install.
import { basename } from "node:path";

console.error(
  `This tarball would not install. In the root, run: node scripts/pack.mjs FOLDER ${basename(process.cwd())}`,
);
process.exit(1);

import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";
import { BaseSequencer } from "vitest/node";

// A zone with daylight saving shows any dependence on the host's zone.
const env = { TZ: "America/Sao_Paulo", AWS_EC2_METADATA_DISABLED: "true" };

function project(name, include, test) {
  return {
    ssr: { resolve: { conditions: ["@varve/source", "node", "import"] } },
    test: { name, include, env, ...test },
  };
}

/** A new checkout knows no durations, so the longest files could start last, and run with the other cores idle. */
class LongestFirst extends BaseSequencer {
  async sort(files) {
    const rank = ({ moduleId }) => {
      const folder = /conformance\/test\/([^/]+)\//.exec(moduleId)?.[1];
      return moduleId.endsWith("both-ways.test.ts")
        ? 2
        : Number(["ship", "interop", "catalogs", "sql"].includes(folder));
    };
    return (await super.sort(files)).sort((a, b) => rank(b) - rank(a));
  }
}

export default defineConfig({
  test: {
    // The default leaves a core idle, which is half of a small machine.
    maxWorkers: Math.min(4, availableParallelism()),
    sequence: { sequencer: LongestFirst },
    projects: [
      project("unit", ["packages/*/test/**/*.test.ts"], { testTimeout: 120_000, hookTimeout: 120_000 }),
      project("conformance", ["conformance/test/**/*.test.ts"], { testTimeout: 600_000, hookTimeout: 900_000 }),
    ],
  },
});

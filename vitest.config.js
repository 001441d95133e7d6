import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

// A zone with daylight saving shows any dependence on the host's zone.
const env = { TZ: "America/Sao_Paulo", AWS_EC2_METADATA_DISABLED: "true" };

function project(name, include, test) {
  return {
    ssr: { resolve: { conditions: ["@varve/source", "node", "import"] } },
    test: { name, include, env, ...test },
  };
}

export default defineConfig({
  test: {
    // The default leaves a core idle, which is half of a small machine.
    maxWorkers: Math.min(4, availableParallelism()),
    projects: [
      project("unit", ["packages/*/test/**/*.test.ts"], { testTimeout: 120_000, hookTimeout: 120_000 }),
      project("conformance", ["conformance/test/**/*.test.ts"], { testTimeout: 600_000, hookTimeout: 900_000 }),
    ],
  },
});

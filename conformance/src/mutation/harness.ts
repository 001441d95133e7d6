// Stands in for vitest's runner in a bundle of test files, so that a test can run again and again with no reloading.
import { format } from "node:util";

export { expect, vi } from "vitest";

type Body = (...args: unknown[]) => unknown;
type Declare = (title: string, body: Body) => void;

export interface Test {
  readonly title: string;
  run(): Promise<void>;
}

export const tests: Test[] = [];
let scope = "";
let cleanups: Body[] = [];

function withEach(declare: Declare): Declare & { each(cases: readonly unknown[]): Declare } {
  const each =
    (cases: readonly unknown[]): Declare =>
    (title, body) => {
      for (const item of cases) {
        const args: unknown[] = cases.every(Array.isArray) ? (item as unknown[]) : [item];
        declare(format(title, ...args.slice(0, title.split("%").length - 1)), () => body(...args));
      }
    };
  return Object.assign(declare, { each });
}

export const describe: ReturnType<typeof withEach> = withEach((title, body) => {
  const outer = scope;
  scope += `${title} > `;
  body();
  scope = outer;
});

export const test: ReturnType<typeof withEach> = withEach((title, body) => {
  async function run(): Promise<void> {
    cleanups = [];
    try {
      await body();
    } finally {
      for (const cleanup of cleanups.reverse()) await cleanup();
    }
  }
  tests.push({ title: scope + title, run });
});

export function onTestFinished(cleanup: Body): void {
  cleanups.push(cleanup);
}

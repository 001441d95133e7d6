import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { expect, onTestFinished, test } from "vitest";
import { exec, project, repository } from "./projects.ts";

const scriptsIn = (folder) =>
  readdirSync(join(repository, folder)).flatMap((name) => (name.endsWith(".mjs") ? `${folder}/${name}` : []));

// The explorer and the Spark example have tests of their own.
test.each([...scriptsIn("examples"), ...scriptsIn("examples/pieces"), "examples/genomics/tour.mjs"])(
  "%s runs",
  async (script) => {
    expect(await exec(repository, process.execPath, [script])).not.toBe("");
  },
);

test("the service ingests, pages and erases", async () => {
  const program = [join(repository, "examples/service/service.mjs"), join(await project(), "events"), "0"];
  const child = spawn(process.execPath, program, { stdio: ["ignore", "pipe", "inherit"] });
  onTestFinished(() => void child.kill("SIGKILL"));
  const [origin] = await once(createInterface({ input: child.stdout }), "line");
  const call = async (method, path, body) =>
    (await fetch(origin + path, { method, body: JSON.stringify(body) })).json();
  const events = Array.from({ length: 50 }, (_, at) => ({
    id: `e${at}`,
    user_id: at % 2,
    at: new Date(at * 1000),
    page: "/",
  }));
  await Promise.all([...events, events[0]].map((event) => call("POST", "/events", [event])));
  expect((await call("POST", "/events", [{ id: "no user" }])).error).toContain("user_id");
  const first = await call("GET", "/users/0/events");
  const second = await call("GET", `/users/0/events?after=${first.cursor}`);
  expect([...first.rows, ...second.rows].map(({ id }) => id)).toEqual(
    Array.from({ length: 25 }, (_, at) => `e${48 - 2 * at}`),
  );
  expect(first.rows[0].rest).toEqual({ page: "/" });
  expect(await call("DELETE", "/users/0")).toEqual({ erased: 25 });
  expect([(await call("GET", "/users/0/events")).rows, (await call("GET", "/users/1/events")).rows.length]).toEqual([
    [],
    20,
  ]);
  child.kill("SIGTERM");
  expect(await once(child, "close")).toEqual([0, null]);
});

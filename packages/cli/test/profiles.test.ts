import { once } from "node:events";
import { chmodSync } from "node:fs";
import { createServer } from "node:http";
import { afterAll, expect, test } from "vitest";
import { file, varve } from "./harness.ts";

const server = createServer(({ url, headers }, response) => {
  const body = url.includes("oidc")
    ? { access_token: `for-${atob(headers.authorization.slice(6)).replace(":", "-")}` }
    : { catalogs: [{ name: headers.authorization.slice(7) }] };
  response.end(JSON.stringify(body));
}).listen(0, "127.0.0.1");
await once(server, "listening");
afterAll(() => void server.close());

const host = `http://127.0.0.1:${server.address().port}`;
const command = file("databricks", `#!/bin/sh\necho '{"access_token": "signed-in"}'\n`);
chmodSync(command, 0o755);
const profiles = `; A comment\n[DEFAULT]\nhost = ${host}\ntoken = usual\n\n[robot]\nhost=${host}/\nclient_id = me\nclient_secret = hush\n[person]\nhost = ${host}\nauth_type = databricks-cli\n`;
const env = { DATABRICKS_CONFIG_FILE: file("databrickscfg", profiles), DATABRICKS_CLI_PATH: command };

test.each([
  [[], {}, "usual"],
  [[], { DATABRICKS_HOST: host, DATABRICKS_TOKEN: "variable" }, "variable"],
  [[], { DATABRICKS_CONFIG_PROFILE: "robot" }, "for-me-hush"],
  [["--profile", "robot"], { DATABRICKS_HOST: host, DATABRICKS_TOKEN: "variable" }, "for-me-hush"],
  ...(process.platform === "win32" ? [] : [[["--profile", "person"], {}, "signed-in"]]),
])("with %j and %j, the token is %s", async (flags, more, token) => {
  const { out, err } = await varve(["tables", "uc://", "--json", ...flags], { env: { ...env, ...more } });
  expect([err, JSON.parse(out)[0].name]).toEqual(["", `uc://${token}`]);
});

test("an unknown profile is refused, with those that there are", async () => {
  const { code, err } = await varve(["scan", "uc://a.b.c", "--profile", "robo"], { env });
  expect([code, err]).toEqual([1, expect.stringContaining("DEFAULT, robot, person")]);
});

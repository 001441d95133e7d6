// What the open-source server cannot show: sign-ins, expiry, the other clouds, paging and refusals. `fetch` imitates them.
import { inspect } from "node:util";
import { afterEach, expect, test, vi } from "vitest";
import { openCatalog } from "../src/index.ts";

const URL_ = "https://workspace.example";
const NAME = "uc://main.sales.orders";
const json = (body, status = 200) => new Response(JSON.stringify(body), { status });
const tableAt = (location) => json({ metadata: { "table-uuid": "id", "table-type": "EXTERNAL", location } });

function serve(answer) {
  const seen = [];
  const fetch = async (input, init) => {
    const request = { url: new URL(input), headers: new Headers(init.headers), method: init.method, body: init.body };
    seen.push(request);
    return answer(request);
  };
  return { seen, fetch };
}

afterEach(() => vi.useRealTimers());

test("client credentials are exchanged once, and again before the token expires or when it is turned down", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  let [issued, revoked] = [0, 0];
  const { seen, fetch } = serve(({ url, headers }) => {
    if (url.pathname === "/oidc/v1/token") return json({ access_token: `token-${++issued}`, expires_in: 3600 });
    return headers.get("authorization") === `Bearer token-${revoked}` ? json({}, 401) : tableAt("/data");
  });
  const env = {
    DATABRICKS_HOST: "workspace.example/?o=1",
    DATABRICKS_CLIENT_ID: "me",
    DATABRICKS_CLIENT_SECRET: "hush",
  };
  const catalog = openCatalog(NAME, { env, fetch });
  const tokenUsed = async () => (await catalog.find(NAME)) && seen.at(-1).headers.get("authorization");
  expect([await tokenUsed(), await tokenUsed()]).toEqual(["Bearer token-1", "Bearer token-1"]);
  expect(seen[0].headers.get("authorization")).toBe(`Basic ${btoa("me:hush")}`);
  vi.advanceTimersByTime(56 * 60_000);
  expect(await tokenUsed()).toBe("Bearer token-2");
  revoked = 2;
  expect(await tokenUsed()).toBe("Bearer token-3");
});

test.each([URL_, undefined])("the environment's token, for the host %s, is not sent to another", async (host) => {
  const { seen, fetch } = serve(() => tableAt("/data"));
  await openCatalog(NAME, {
    url: "https://other.example",
    env: { DATABRICKS_HOST: host, DATABRICKS_TOKEN: "hush" },
    fetch,
  }).find(NAME);
  expect(seen[0].headers.has("authorization")).toBe(false);
});

test.each([
  [{ token: "hush-hush" }, () => json({ error_code: "PERMISSION_DENIED", message: "Bearer hush-hush may not" }, 403)],
  [
    { clientId: "me", clientSecret: "hush-hush" },
    () => json({ error: "invalid_client", error_description: "hush-hush" }, 401),
  ],
])("a refusal that quotes a secret is reported without it", async (settings, answer) => {
  const error = await openCatalog(NAME, { url: URL_, env: {}, ...settings, fetch: serve(answer).fetch })
    .find(NAME)
    .catch((thrown) => thrown);
  expect(error.code).toBe("ACCESS_DENIED");
  expect(inspect(error, { depth: 9 })).not.toContain("hush");
});

test.each([
  [
    "s3://lake/t",
    (secret) => ({ "s3.access-key-id": secret, "s3.secret-access-key": "key", "client.region": "eu-west-1" }),
  ],
  ["abfss://lake@account.dfs.core.windows.net/t", (secret) => ({ "azure.sas-token": `sv=1&sig=${secret}` })],
  ["gs://lake/t", (secret) => ({ "gcs.oauth-token": secret })],
])(
  "credentials for %s are asked for with the least right, and renewed in the middle of a job",
  async (location, configOf) => {
    vi.useFakeTimers({ toFake: ["Date"] });
    let count = 0;
    const { fetch } = serve(({ url }) => {
      if (!url.pathname.endsWith("/credentials")) return tableAt(location);
      const config = configOf(`${url.searchParams.get("operation")}${++count}`);
      return json({
        "storage-credentials": [{ prefix: location, config, "expiration-time-ms": Date.now() + 3_600_000 }],
      });
    });
    const cloud = serve(
      ({ method }) =>
        new Response(method === "GET" ? "x" : "{}", {
          status: method === "PUT" && /^abfss/.test(location) ? 201 : 200,
        }),
    );
    const entry = await openCatalog(NAME, { url: URL_, env: {}, fetch }).find(NAME);
    const { store, key } = await entry.openStore({ env: {}, fetch: cloud.fetch });
    const used = () =>
      /READ(_WRITE)?\d/.exec(`${cloud.seen.at(-1).url} ${cloud.seen.at(-1).headers.get("authorization")}`)[0];
    await store.get(`${key}/a`);
    expect(used()).toBe("READ1");
    vi.advanceTimersByTime(56 * 60_000);
    await store.get(`${key}/a`);
    expect(used()).toBe("READ2");
    await store.put(`${key}/b`, Uint8Array.of(1));
    expect(used()).toBe("READ_WRITE3");
  },
);

test("a listing goes on past an empty page", async () => {
  const pages = {
    null: { tables: [{ name: "a" }], next_page_token: "1" },
    1: { next_page_token: "2" },
    2: { tables: [{ name: "b" }] },
  };
  const { fetch } = serve(({ url }) => json(pages[url.searchParams.get("page_token")]));
  const listed = await openCatalog("uc://", { url: URL_, env: {}, fetch }).list("uc://main.sales");
  expect(listed.map(({ name }) => name)).toEqual(["uc://main.sales.a", "uc://main.sales.b"]);
});

test.each(["uc://main.sales", "uc://a.b.c.d", "uc://a..c", "uc://a.b.c/../d", "uc://a.b.`..`", "uc://me:hush@a.b.c"])(
  "%s is no table's name",
  async (name) => {
    const { seen, fetch } = serve(() => json({}));
    await expect(openCatalog(name, { url: URL_, env: {}, fetch }).find(name)).rejects.toMatchObject({
      code: "INVALID_LOCATION",
    });
    expect(seen).toEqual([]);
  },
);

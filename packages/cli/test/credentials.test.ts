import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { storageFor } from "../src/credentials.ts";

// Every package here is a mock. A real one would look for a metadata service.
const KEYS = { accessKeyId: "id", secretAccessKey: "secret" };
const PACKAGES = {
  "@aws-sdk/credential-provider-node": { defaultProvider: () => async () => KEYS },
  "@azure/identity": {
    DefaultAzureCredential: class {
      getToken = async (scope) => ({ token: scope });
    },
  },
  "google-auth-library": {
    GoogleAuth: class {
      getClient = async () => ({ getAccessToken: async () => ({ token: "t" }), credentials: { expiry_date: 5 } });
    },
  },
};
const load = async (name) => PACKAGES[name];

test.each([
  ["s3://lake/t", KEYS],
  ["abfss://lake@account.dfs.core.windows.net/t", { token: "https://storage.azure.com/.default" }],
  ["gs://lake/t", { token: "t", expiration: 5 }],
])("%s falls back on its cloud's package", async (location, expected) => {
  expect(await (await storageFor(location, {}, load)).credentials()).toEqual(expected);
});

test("keys in the environment come first, and a local path needs none", async () => {
  const env = { AWS_ACCESS_KEY_ID: "id", AWS_SECRET_ACCESS_KEY: "secret" };
  expect(await storageFor("s3://lake/t", env, load)).toEqual({ env });
  expect(await storageFor("./t", env, load)).toEqual({});
});

test("with neither, the error names the variables and the package", async () => {
  await expect(storageFor("s3://lake/t", {}, async () => undefined)).rejects.toMatchObject({
    code: "MISSING_CREDENTIALS",
    message: expect.stringMatching(/AWS_ACCESS_KEY_ID.*@aws-sdk\/credential-provider-node/),
  });
});

const CONFIG = `
[default]
endpoint_url = https://default.test # A comment
[profile lab]
region=auto
services = stores
endpoint_url = https://all-services.test
s3 =
  addressing_style = virtual
[profile plain]
region = eu-west-1
[services stores]
dynamodb =
  endpoint_url = https://dynamodb.test
s3 =
  endpoint_url = https://s3.lab.test
`;

test.each([
  [{}, { endpoint: "https://default.test" }],
  [{ AWS_PROFILE: "lab" }, { endpoint: "https://s3.lab.test", region: "auto", pathStyle: false }],
  [{ AWS_PROFILE: "plain" }, { region: "eu-west-1" }],
  [{ AWS_PROFILE: "plain", AWS_REGION: "us-east-2" }, {}],
  [{ AWS_ENDPOINT_URL: "https://variable.test" }, {}],
  [{ AWS_IGNORE_CONFIGURED_ENDPOINT_URLS: "true" }, {}],
  [{ AWS_CONFIG_FILE: "~/absent" }, {}],
])("with %j, the AWS profile sets %j", async (variables, expected) => {
  const HOME = mkdtempSync(join(tmpdir(), "varve-home-"));
  onTestFinished(() => rmSync(HOME, { recursive: true }));
  mkdirSync(join(HOME, ".aws"));
  writeFileSync(join(HOME, ".aws", "config"), CONFIG);
  for (const keys of [{}, { AWS_ACCESS_KEY_ID: "id", AWS_SECRET_ACCESS_KEY: "secret" }]) {
    const {
      env: _env,
      credentials: _keys,
      ...settings
    } = await storageFor("s3://lake/t", { HOME, ...keys, ...variables }, load);
    expect(settings).toEqual(expected);
  }
});

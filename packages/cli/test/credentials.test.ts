import { expect, test } from "vitest";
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

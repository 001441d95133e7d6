import { AwsV4Signer } from "aws4fetch";
import { expect, test } from "vitest";
import { RequestSigner } from "../src/s3/signature.ts";

test("Node's own hashing gives the signature that Web Crypto does", async () => {
  const request = {
    url: "https://lake.s3.eu-west-1.amazonaws.com/a%20b/%C5%BC%21?uploadId=x%2By",
    headers: { "if-none-match": "*" },
    method: "PUT",
    service: "s3",
    region: "eu-west-1",
    datetime: "20260301T235959Z",
    accessKeyId: "id",
    secretAccessKey: "sécret/+",
    sessionToken: "token",
  };
  expect(await new RequestSigner(request).authHeader()).toBe(await new AwsV4Signer(request).authHeader());
});

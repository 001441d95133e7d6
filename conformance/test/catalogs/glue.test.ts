import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { createTable, dropTable, listTables, openTable, registerTable } from "@varve/table";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { python } from "../../src/python.ts";
import { startMoto, startServer } from "../../src/servers/index.ts";

const credentials = { accessKeyId: "AKIDEXAMPLE", secretAccessKey: "not/a+real/key", sessionToken: "a-session" };
const [moto, minio] = await Promise.all([startMoto(), startServer("minio")]);
const options = {
  catalog: { endpoint: moto.origin, region: "eu-west-1", credentials, env: {} },
  storage: minio.settings(),
};

const boto = (source: string) =>
  python(
    `import boto3\nglue = boto3.client("glue", "eu-west-1", endpoint_url=input, aws_access_key_id="a", aws_secret_access_key="b")\nresult = None\n${source}`,
    moto.origin,
  );

beforeAll(async () => {
  await boto('glue.create_database(DatabaseInput={"Name": "sales", "LocationUri": "s3://lake/sales"})');
});
afterAll(() => Promise.all([moto.stop(), minio.stop()]));

test("a new table is registered as Athena expects, and its columns stay current", async () => {
  const table = await createTable("glue://Sales.Orders", {
    ...options,
    schema: "id long, day date",
    partitionBy: ["day"],
  });
  await table.append([{ id: 1, day: "2026-03-01" }]);
  expect((await table.addColumns("total decimal(12,2)")).warnings).toEqual([]);
  const entry = await boto(
    't = glue.get_table(DatabaseName="sales", Name="orders")["Table"]\nresult = {k: t[k] for k in ["Parameters", "StorageDescriptor", "PartitionKeys", "TableType"]}',
  );
  expect(entry).toMatchObject({
    TableType: "EXTERNAL_TABLE",
    Parameters: { table_type: "DELTA", "spark.sql.sources.provider": "delta" },
    PartitionKeys: [{ Name: "day", Type: "date" }],
    StorageDescriptor: {
      Location: "s3://lake/sales/orders",
      Columns: [
        { Name: "id", Type: "bigint" },
        { Name: "total", Type: "decimal(12,2)" },
      ],
    },
  });
  expect(await (await openTable("glue://sales.orders", options)).count()).toBe(1);
  expect(await listTables("glue://sales", { catalog: options.catalog })).toMatchObject([
    { name: "glue://sales.orders", format: "DELTA" },
  ]);
  await dropTable("glue://sales.orders", { catalog: options.catalog });
  await expect(openTable("glue://sales.orders", options)).rejects.toMatchObject({ code: "TABLE_NOT_FOUND" });
  expect(await (await registerTable("glue://sales.back", { ...options, location: table.location })).count()).toBe(1);
});

test("Spark's entry leads to its table, and another format's is neither opened nor written over", async () => {
  await createTable("s3://lake/by spark", { storage: options.storage, data: [{ id: 1 }] });
  await boto(`
storage = {"Location": "s3a://lake/sales/spark-__PLACEHOLDER__", "SerdeInfo": {"Parameters": {"path": "s3a://lake/by spark"}}}
glue.create_table(DatabaseName="sales", TableInput={"Name": "spark", "Parameters": {"spark.sql.sources.provider": "delta"}, "StorageDescriptor": storage})
glue.create_table(DatabaseName="sales", TableInput={"Name": "ice", "Parameters": {"table_type": "ICEBERG"}, "StorageDescriptor": {"Location": "s3://lake/ice"}})
glue.create_table(DatabaseName="sales", TableInput={"Name": "plain", "Parameters": {"classification": "csv"}, "StorageDescriptor": {"Location": "s3://lake/csv"}})`);
  expect(await (await openTable("glue://sales.spark", options)).count()).toBe(1);
  await expect(openTable("glue://sales.ice", options)).rejects.toMatchObject({ code: "UNSUPPORTED_FEATURE" });
  await expect(
    createTable("glue://sales.plain", { ...options, schema: "id int", replace: true }),
  ).rejects.toMatchObject({ code: "TABLE_EXISTS" });
  const { catalog } = options;
  await expect(dropTable("glue://sales.plain", { catalog })).rejects.toMatchObject({ code: "UNSUPPORTED_FEATURE" });
  expect((await listTables("glue://sales", { catalog })).map(({ name }) => name)).toContain("glue://sales.plain");
});

test("each page of a listing is asked for, signed as botocore signs it", async () => {
  const seen = [];
  const server = createServer(async (request, response) => {
    const body = await text(request);
    seen.push({ headers: request.headers, body });
    const page = Number(JSON.parse(body).NextToken ?? 0);
    response.end(
      JSON.stringify({ TableList: [{ Name: `t${page}` }], NextToken: page < 2 ? String(page + 1) : undefined }),
    );
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close());
  const endpoint = `http://127.0.0.1:${server.address().port}`;
  const listed = await listTables("glue://försäljning", { catalog: { ...options.catalog, endpoint } });
  expect(listed.map(({ name }) => name)).toEqual([0, 1, 2].map((page) => `glue://försäljning.t${page}`));
  const signatures = await python(
    `
from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials
result = []
for each in input["seen"]:
    names = each["headers"]["authorization"].split("SignedHeaders=")[1].split(",")[0].split(";")
    request = AWSRequest("POST", input["endpoint"] + "/", {name: each["headers"][name] for name in names}, each["body"].encode())
    request.context["timestamp"] = each["headers"]["x-amz-date"]
    signer = SigV4Auth(Credentials(*input["keys"]), "glue", "eu-west-1")
    result.append(signer.signature(signer.string_to_sign(request, signer.canonical_request(request)), request))`,
    { seen, endpoint, keys: Object.values(credentials) },
  );
  expect(seen.map(({ headers }) => headers.authorization.split("Signature=")[1])).toEqual(signatures);
});

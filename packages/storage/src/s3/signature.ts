import { AwsV4Signer } from "aws4fetch";

/** Web Crypto makes two trips to another thread for each signature, which cost far more than the hashing does. */
export class RequestSigner extends AwsV4Signer {
  override async signature(): Promise<string> {
    const node = globalThis.process?.getBuiltinModule?.("node:crypto");
    if (node === undefined) return super.signature();
    const hmac = (key: string | Uint8Array, text: string) => node.createHmac("sha256", key).update(text);
    let key: string | Uint8Array = `AWS4${this.secretAccessKey}`;
    for (const part of [this.datetime.slice(0, 8), this.region, this.service, "aws4_request"])
      key = hmac(key, part).digest();
    const request = node
      .createHash("sha256")
      .update(await this.canonicalString())
      .digest("hex");
    return hmac(key, ["AWS4-HMAC-SHA256", this.datetime, this.credentialString, request].join("\n")).digest("hex");
  }
}

// The page of the rows `browser-decode` and `browser-encode`.
import { fromArrow, toArrowBytes } from "@varve/columnar";
import { wasmKernels } from "@varve/native";
import { openParquet, writeParquet } from "@varve/parquet";
import start, * as peer from "parquet-wasm/esm";
import peerModule from "parquet-wasm/esm/parquet_wasm_bg.wasm";

const kernels = wasmKernels({ threads: false, required: true });

/** Each takes its input, and gives the work, which gives a way to get its result as bytes. */
const SIDES = {
  varve: {
    decode: (bytes) => async () => {
      const batches = await Array.fromAsync((await openParquet(bytes, { kernels })).read());
      return () => toArrowBytes(batches);
    },
    encode(bytes) {
      const batches = fromArrow(bytes);
      return async () => {
        const file = await writeParquet(batches, { compression: "snappy", kernels, borrow: true });
        return () => file;
      };
    },
  },
  // Its rows are in WebAssembly's memory when the clock starts or stops, and Varve's are in JavaScript's.
  parquetWasm: {
    decode: (bytes) => () => {
      const table = peer.readParquet(bytes, { batchSize: 1 << 20 });
      return () => table.intoIPCStream();
    },
    encode(bytes) {
      const table = peer.Table.fromIPCStream(bytes);
      return () => {
        const file = peer.writeParquet(
          table,
          new peer.WriterPropertiesBuilder().setCompression(peer.Compression.SNAPPY).build(),
        );
        return () => file;
      };
    },
  },
};

export async function prepare(library, name) {
  if (library === "parquetWasm") await start({ module_or_path: peerModule });
  const bytes = new Uint8Array(await (await fetch("input")).arrayBuffer());
  await (await SIDES[library][name](bytes)())();
  const work = SIDES[library][name](bytes);
  globalThis.timed = async () => {
    const result = await work();
    globalThis.save = async () => {
      const href = URL.createObjectURL(new Blob([await result()]));
      Object.assign(document.createElement("a"), { href, download: "result" }).click();
    };
  };
}

import { takeKernels } from "@varve/base";
import { decodeChunk } from "../decode/chunk.ts";
import { locate } from "../errors.ts";
import type { FileContext } from "./context.ts";
import { describeRowGroups, knownFooter, readFooter } from "./footer.ts";
import { legacyCalendarOf } from "./legacy-calendar.ts";
import { checkOpenOptions, limitsOf } from "./options.ts";
import { RangeReader } from "./ranges.ts";
import { buildSchemaTree } from "./schema-tree.ts";
import { nameOf, type ParquetSource, sourceOf } from "./sources.ts";
import type { OpenOptions } from "./types.ts";

const DEFAULT_COALESCE_BYTES = 256 << 10;

/** Reads a file's footer, unless it is given. */
export async function openContext(source: ParquetSource, options: OpenOptions): Promise<FileContext> {
  checkOpenOptions(options);
  const { name = nameOf(source), codecs, verifyChecksums = true } = options;
  const kernels = takeKernels(options.kernels);
  const limits = limitsOf(options.limits);
  const bytes = await sourceOf(source, options.signal);
  const path = "path" in bytes && codecs === undefined && kernels.decodeCachedChunk ? bytes.path : undefined;
  const ranges = new RangeReader(bytes, options.coalesceBytes ?? DEFAULT_COALESCE_BYTES);
  try {
    const metadata = options.metadata
      ? knownFooter(options.metadata, ranges)
      : await readFooter(ranges, limits.footerBytes, options.signal);
    const keyValueMetadata = new Map(metadata.keyValueMetadata?.map(({ key, value }) => [key, value]));
    const tree = buildSchemaTree(metadata.schema, limits.nestingDepth, options.int96 ?? "micro");
    return {
      name,
      ranges,
      metadata,
      limits,
      verifyChecksums,
      tree,
      calendar: legacyCalendarOf(keyValueMetadata, metadata.createdBy),
      keyValueMetadata,
      rowGroups: describeRowGroups(metadata, tree.leaves),
      pageLocations: new Map(),
      async decodeChunk(request) {
        const plugIn = codecs?.[request.codec]?.decompress;
        const fits = kernels.decodeChunk !== undefined && plugIn === undefined && !request.leaf.isExact;
        return (fits && (await kernels.decodeChunk!(request))) || decodeChunk(request, plugIn);
      },
      // Kernels know nothing of plug-ins.
      kernels: codecs === undefined ? kernels : {},
      path: tree.leaves.some(({ leaf }) => leaf.isExact) ? undefined : path,
    };
  } catch (error) {
    throw locate(error, { file: name });
  }
}

// Synthetic variant calls: seeded random numbers in the shape of VCF. They describe no real person or genome.

const BASES = "ACGT";
export const CHROMOSOMES = ["chr1", "chr2", "chr3", "chr4", "chr5", "chr6", "chr7", "chrX"];

function seeded(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  return (below) => {
    state = Math.imul(state ^ (state >>> 15), 0x2c1b3c6d) + 0x6d2b79f5;
    return Math.floor(((state >>> 0) / 2 ** 32) * below);
  };
}

/** One sample's calls as VCF text. A newer caller also reports the allele frequency. */
export function syntheticVcf(sampleNumber, count, { withFrequency = false } = {}) {
  const random = seeded(sampleNumber);
  const lines = Array.from({ length: count }, (_, index) => {
    const ref = random(4);
    // Each call has a stretch of its own, so that no two in a sample share a position.
    const pos = 1 + index * 10_000 + random(10_000);
    const info = `DP=${10 + random(90)}${withFrequency ? `;AF=${random(100) / 100}` : ""}`;
    const alt = BASES[(ref + 1 + random(3)) % 4];
    return [CHROMOSOMES[random(CHROMOSOMES.length)], pos, ".", BASES[ref], alt, random(600) / 10, "PASS", info];
  });
  const header = ["##fileformat=VCFv4.3", "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO"];
  return [...header, ...lines.map((fields) => fields.join("\t"))].join("\n");
}

/** The rows of a VCF text whose INFO fields are all numbers. */
export function* parseVcf(text, sample) {
  for (const line of text.split("\n")) {
    if (line.startsWith("#")) continue;
    const [chrom, pos, , ref, alt, qual, , info] = line.split("\t");
    const pairs = info.split(";").map((pair) => pair.split("="));
    const fields = Object.fromEntries(pairs.map(([name, value]) => [name, Number(value)]));
    yield { sample, chrom, pos: Number(pos), ref, alt, qual: Number(qual), info: fields };
  }
}

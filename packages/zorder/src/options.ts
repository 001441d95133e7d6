export interface CurveOptions {
  readonly kind: "zorder" | "hilbert";
  /** 1 to 16. */
  readonly dimensions: number;
  /** The bits of each coordinate, 1 to 32. */
  readonly bits: number;
}

/** Varve's version, as commits record it. */
export const VERSION = "0.1.0";

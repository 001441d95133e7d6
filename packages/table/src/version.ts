/** Varve's version, as commits record it. */
export const VERSION: string = "0.1.0";

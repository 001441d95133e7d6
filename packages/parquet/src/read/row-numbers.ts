import { bitsToIndices } from "@varve/columnar";
import type { Finisher } from "./stream.ts";

/** Gives each batch the numbers that its rows have in the file. */
export const numberRows: Finisher = (group, selection) => {
  const rows = selection && bitsToIndices(selection, group.rowCount);
  let done = 0;
  return (batch) => {
    const rowNumbers = new Float64Array(batch.rowCount);
    for (let i = 0; i < rowNumbers.length; i++, done++)
      rowNumbers[i] = group.firstRow + (rows === null ? done : rows[done]!);
    return { ...batch, rowNumbers };
  };
};

// Numbers a grid along the Hilbert curve, and finds the stretches of it that cover a box.
import { Curve } from "varve/zorder";

const curve = new Curve({ kind: "hilbert", dimensions: 2, bits: 2 });
const sides = [0, 1, 2, 3];
console.table(sides.map((y) => sides.map((x) => Number(curve.encode([x, y])))));
console.log(curve.ranges([1, 1], [2, 2]));

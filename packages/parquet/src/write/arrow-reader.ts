export { batchesOfArrow } from "@varve/columnar";

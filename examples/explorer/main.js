import { mountExplorer, urlSource } from "varve/explorer";

mountExplorer(urlSource);

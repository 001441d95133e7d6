import { pageCases } from "./page-cases.ts";

pageCases(undefined);

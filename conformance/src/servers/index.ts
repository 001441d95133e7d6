export { type KernelClient, startKernel, startMoto, startUnity, type UnityServer } from "./catalogs.ts";
export {
  type Fault,
  type FaultPlan,
  type FaultProxy,
  PASSING_FAULTS,
  type SeenRequest,
  scripted,
  seeded,
  startProxy,
} from "./fault-proxy.ts";
export { azureSas, type ObjectServer, SERVER_KINDS, type ServerKind, startServer } from "./object-servers.ts";

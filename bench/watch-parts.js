// What the watch benchmark takes from the TypeScript sources. Node 20 cannot load those, so it bundles this file.
export { Environments } from "../src/controller/environments.ts";
export { Forges } from "../src/controller/forge/forges.ts";
export { watchForge } from "../src/controller/forge/watch.ts";
export { Maintenance } from "../src/controller/maintenance.ts";
export { watchedDeliveries } from "../src/store/deliveries.ts";
export { connect } from "../src/store/sqlite.ts";
export { Store } from "../src/store/store.ts";
export { liveWatches } from "../src/store/watches.ts";
export { Home } from "../src/system/home.ts";
export { GitHubStandIn } from "../test/support/github/stand-in.ts";

/** Functions that look like acts and need no crash point, each with the reason. */
export const EXEMPT = {
  "src/git/status.ts readStatus": "It only reads. Its caller gives the settings that go before `status`.",
  "src/git/remote.ts Remote.fetch": "It brings objects, and moves no ref.",
  "src/git/join.ts resolutionOf": "It builds a tree in an index of its own.",
  "src/host/main.ts saveAfterLapse": "Nothing is recorded of it, and a release takes its own snapshot.",
  "src/controller/machines/keeper.ts Keeper.keep": "The keeper changes nothing, and only starts a controller.",
  "src/controller/machines/relayed.ts runRelayed": "It runs an operation, which is one transaction of the store.",
  "src/controller/hosts.ts Hosts.letGo": "It only ends the following of a launch that `host.stop` could not reach.",
  "src/operations/uninstall.ts clear":
    "Nothing is recorded of it. It is one transaction of git's, and may be repeated.",
  "src/operations/web.ts serve": "It starts the dashboard's server, which changes nothing by itself.",
  "src/operations/web.ts openBrowser": "It only shows a page.",
};

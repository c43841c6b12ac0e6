/** What is known of a kind of forge without asking it. */
interface KindFacts {
  /** Every variable that may hold its token. No agent or job gets these. */
  tokenVariables: readonly string[];
  tokenAdvice(root: string): string;
  /** Whether a remote's site or an API's root is surely of this kind. */
  recognises(url: URL): boolean;
  rootOf(site: URL): URL;
  /** The least time between two writes, in milliseconds. */
  writeSpacing: number;
  /** Whether Towline can read that a pull request is queued, or armed to merge. */
  showsAutoMerge: boolean;
}

const GITHUB = /^((www|ssh)\.)?github\.com$/;

const KINDS = {
  github: {
    tokenVariables: ["GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"],
    tokenAdvice: (root) =>
      `set ${/^https:\/\/api\./.test(root) ? "GH_TOKEN" : "GH_ENTERPRISE_TOKEN"}, or log in with \`gh auth login\``,
    // A name such as github.example.org is not enough: whoever owns it would be sent the token.
    recognises: ({ hostname, pathname }) =>
      GITHUB.test(hostname) || /^api\.github\.com$|\.ghe\.com$/.test(hostname) || /\/api\/v3\/?$/.test(pathname),
    rootOf(site) {
      if (GITHUB.test(site.hostname)) return new URL("https://api.github.com");
      return site.hostname.endsWith(".ghe.com") ? new URL(`https://api.${site.hostname}`) : new URL("api/v3", site);
    },
    writeSpacing: 1000,
    showsAutoMerge: true,
  },
  gitea: {
    tokenVariables: ["GITEA_TOKEN", "FORGEJO_TOKEN"],
    tokenAdvice: () => "set GITEA_TOKEN",
    recognises: ({ pathname }) => /\/api\/v1\/?$/.test(pathname),
    rootOf: (site) => new URL("api/v1", site),
    writeSpacing: 0,
    showsAutoMerge: false,
  },
} satisfies Record<string, KindFacts>;

export type ForgeKind = keyof typeof KINDS;
export const FORGES: Record<ForgeKind, KindFacts> = KINDS;
export const FORGE_KINDS = Object.keys(KINDS) as ForgeKind[];

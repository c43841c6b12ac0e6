import { spawn } from "node:child_process";
import { once } from "node:events";
import { buffer } from "node:stream/consumers";
import { GIT_ENV, type HostedRepo } from "./hosted-repo.ts";
import type { Answer, Incoming } from "./http.ts";

/** Before a large push, git tries its credentials with four bytes. */
export const isPush = ({ method, url, body }: Incoming) =>
  method === "POST" && url.pathname.endsWith("/git-receive-pack") && body.length > 4;

/** Anyone may fetch. A push needs the token as its password. */
export async function serveGit(repo: HostedRepo, path: string, request: Incoming, token: string): Promise<Answer> {
  const { method, url, headers, body } = request;
  const needsToken = url.href.endsWith("git-receive-pack");
  const credentials = Buffer.from(headers.authorization?.split(" ")[1] ?? "", "base64").toString();
  if (needsToken && !credentials.endsWith(`:${token}`))
    return { status: 401, headers: { "www-authenticate": "Basic" } };

  const env = {
    ...GIT_ENV,
    GIT_PROJECT_ROOT: repo.dir,
    GIT_HTTP_EXPORT_ALL: "1",
    PATH_INFO: path,
    REQUEST_METHOD: method,
    QUERY_STRING: url.search.slice(1),
    CONTENT_TYPE: headers["content-type"],
    HTTP_CONTENT_ENCODING: headers["content-encoding"],
    HTTP_GIT_PROTOCOL: headers["git-protocol"]?.toString(),
    REMOTE_USER: "pusher",
  };
  const child = spawn("git", ["http-backend"], { env, stdio: ["pipe", "pipe", "ignore"] });
  // It may be done before it has read everything.
  child.stdin.on("error", () => {}).end(body);
  const [output] = await Promise.all([buffer(child.stdout), once(child, "close")]);
  if (isPush(request)) repo.refresh();

  const end = output.indexOf("\r\n\r\n");
  const lines = output.subarray(0, end).toString().split("\r\n");
  const { Status = "200", ...rest } = Object.fromEntries(lines.map((line) => line.split(": ")));
  return { status: Number.parseInt(Status, 10), headers: rest, body: output.subarray(end + 4) };
}

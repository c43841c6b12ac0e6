import { once } from "node:events";
import { createServer, type IncomingMessage, type RequestListener, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";

export interface Answer {
  status: number;
  headers?: Record<string, string>;
  /** Anything but a buffer goes out as JSON. */
  body?: unknown;
}

export interface Incoming extends Pick<IncomingMessage, "headers"> {
  method: string;
  url: URL;
  body: Buffer;
}

export async function listen(listener?: RequestListener) {
  const server = createServer(listener).listen(0, "127.0.0.1");
  await once(server, "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () => new Promise((resolve) => server.close(resolve).closeAllConnections()),
  };
}

/** With no answer it hangs up. No connection is used twice, since git would quietly repeat a request on one that died. */
export function respond(response: ServerResponse, answer: Answer | undefined) {
  if (!answer) return void response.destroy();
  const { status, body } = answer;
  const headers = { ...answer.headers, connection: "close" };
  if (Buffer.isBuffer(body)) response.writeHead(status, headers).end(body);
  else response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
}

/** Job logs come from another origin than the API, which must not be sent the token. */
export async function startLogStore() {
  const logs: string[] = [];
  const authorizations: (string | undefined)[] = [];
  const server = await listen((request, response) => {
    authorizations.push(request.headers.authorization);
    response.writeHead(200, { "content-type": "text/plain" }).end(logs[Number(request.url?.slice(1))]);
  });
  return { ...server, authorizations, store: (log: string) => `${server.url}/${logs.push(log) - 1}` };
}

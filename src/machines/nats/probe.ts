import { messageOf } from "../../core/errors.ts";
import { type NatsAddress, shownUrl } from "../../core/machine.ts";
import { oneLine } from "../../core/text.ts";
import { Link } from "./link.ts";

/** Gives the server's version if a controller could use it, and otherwise throws. It makes nothing there. */
export async function probeServer(address: NatsAddress): Promise<string> {
  const link = await Link.open(address);
  try {
    await (await link.streams.jetstreamManager(false)).getAccountInfo();
    return link.connection.info?.version ?? "unknown";
  } catch (error) {
    throw new Error(
      `JetStream cannot be used on ${shownUrl(address.url)}: ${oneLine(messageOf(error), 200)}. Start the server with --jetstream, and give the controller's credentials`,
    );
  } finally {
    await link.close();
  }
}

import { commandDriver } from "../../../../src/agents/command.ts";
import { type Driver, PACKET } from "../../../../src/agents/driver.ts";
import { ledger } from "../ledger.ts";
import { systemCall } from "../machine/processes.ts";
import { pause } from "../machine/scheduler.ts";
import { between, count } from "../world.ts";

/** Keeps the contract of a real driver: the session and each `sending` are told before anything is written. */
const modelDriver: Driver = {
  async run({ packet, resume }, host) {
    const { stdin, stdout, exited } = await host.spawn("claude", [resume ?? ""]);
    const send = (id: string, text: string) => {
      host.sending(id);
      stdin.write(JSON.stringify({ id, text }));
      return true;
    };
    const interrupt = () => stdin.write(JSON.stringify({ id: "interrupt" }));
    return new Promise((resolve) => {
      stdout.on("data", (line) => {
        const { session, ready, received, tokens, result } = JSON.parse(line);
        if (session) host.session(session);
        if (ready) {
          send(PACKET, packet);
          host.controls({ steer: send, interrupt });
        }
        if (received) host.received(received);
        if (tokens) {
          systemCall();
          ledger.tokens.told += tokens;
          host.usage({ model: "model", input: tokens, cacheRead: 0, cacheWrite: 0, output: 0, cost: null });
          if (!isOver) ledger.tokens.journalled += tokens;
        }
        if (result) end(result);
      });
      let isOver = false;
      const end = (result) => {
        isOver = true;
        resolve(result);
      };
      void exited.then(() => end({ outcome: "died", message: "The agent died." }));
    });
  },

  async readBack(_place, session, marks) {
    await pause(between(50, 500));
    count("read-back");
    return marks.filter((mark) => ledger.sessions.get(session).includes(mark));
  },
};

export const driverFor = async ({ kind }) => (kind === "command" ? commandDriver : modelDriver);

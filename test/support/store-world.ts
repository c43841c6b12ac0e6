import { NO_BUDGET } from "../../src/core/budget.ts";
import { aSpec, aTask } from "../../src/core/fixtures/task.ts";
import type { Pulse } from "../../src/core/pulse.ts";
import { findingsOf } from "../../src/core/report/findings.ts";
import { Moment } from "../../src/core/report/moment.ts";
import { attempts } from "../../src/store/attempts.ts";
import { stackOn } from "../../src/store/edges.ts";
import { launches } from "../../src/store/launches.ts";
import { messages, queueMessage } from "../../src/store/messages.ts";
import { bases, plans } from "../../src/store/plans.ts";
import { projects } from "../../src/store/projects.ts";
import { storedFacts } from "../../src/store/report-facts.ts";
import { emptyStore } from "../../src/store/store.ts";
import { tasks } from "../../src/store/tasks.ts";
import { worktrees } from "../../src/store/worktrees.ts";

export const MINUTE = 60_000;

/** A real store on a clock that the test moves, with the active plan "p". */
export function world(head = {}) {
  const clock = { now: 1_000_000 };
  const store = emptyStore(() => clock.now);
  projects.insert(store, { name: "r", root: "/r", gitDir: "/r/.git", consents: ["claude"] });

  function addPlan(id: string, given = {}) {
    const place = {
      id,
      name: id,
      project: 1,
      checkout: "/r",
      file: id,
      flags: {},
      title: "",
      brief: "",
      createdAt: clock.now,
    };
    const limits = {
      maxParallel: 10,
      maxChecks: 10,
      disk: { minFreeDisk: 0 },
      budget: NO_BUDGET,
      extraUsage: false,
      keepAwake: false,
    };
    plans.insert(store, {
      ...place,
      ...limits,
      revision: 1,
      status: "active",
      environment: [],
      wakes: 0,
      moving: true,
      notified: 0,
      ...given,
    });
    bases.insert(store, {
      plan: id,
      project: 1,
      name: "main",
      commit: "c",
      first: "c",
      checkout: "/r",
      baseline: "done",
    });
  }

  function addTask(shortId: string, { plan = "p", needs = [], ...facts } = {}) {
    const id = `${plan}/${shortId}`;
    const base = bases.first(store, "WHERE plan = ?", plan).id;
    tasks.insert(
      store,
      aTask({ id, plan, shortId, base, position: tasks.count(store, ""), since: clock.now, ...facts }),
    );
    for (const need of needs) stackOn(store, id, `${plan}/${need}`, "");
    return id;
  }

  /** A task whose agent has its packet, and is in the middle of its turn. Gives a way to change its pulse. */
  function addWorker(shortId: string, facts = {}, progress = {}) {
    const {
      id: task,
      plan,
      base,
    } = tasks.get(store, addTask(shortId, { status: "working", attempts: 1, parent: "c", ...facts }));
    const { contract, settings } = aSpec();
    const [startedAt, agent] = [clock.now, settings.agent];
    const attempt = attempts.insert(store, {
      task,
      number: 1,
      kind: "work",
      epoch: 1,
      agent,
      contract,
      parent: "c",
      packet: "",
      startedAt,
    });
    const worktree = worktrees.insert(store, {
      plan,
      base,
      task,
      epoch: 1,
      path: "",
      name: "",
      token: "",
      settings,
      removed: false,
    });
    const running = {
      jobs: [],
      turnStarted: true,
      packetReceived: true,
      pulse: { since: startedAt, lastActiveAt: null, calls: 0, open: [], repeated: null, exit: null },
      ...progress,
    };
    launches.insert(store, {
      id: task,
      plan,
      task,
      generation: 1,
      purpose: "attempt",
      worktree,
      attempt,
      offset: 0,
      progress: running,
      open: true,
      startedAt,
    });
    return (change: Partial<Pulse>) =>
      launches.update(store, task, { progress: { ...running, pulse: { ...running.pulse, ...change } } });
  }

  function addMail(task: string, id: string, change = {}) {
    queueMessage(store, tasks.get(store, task), { id, text: "Hello", mode: "queue", expiresAt: null, note: null });
    messages.update(store, id, change);
  }

  function findings(facts = {}, moment = new Moment(clock.now)) {
    return findingsOf(
      {
        ...storedFacts(store),
        controllerRunning: true,
        opened: new Set(),
        pulls: new Map(),
        spares: new Map(),
        ...facts,
      },
      moment,
    );
  }

  addPlan("p", head);
  return {
    clock,
    store,
    addPlan,
    addTask,
    addWorker,
    addMail,
    findings,
    kinds: (facts = {}) => findings(facts).map(({ kind }) => kind),
  };
}

/** Where a process can die in an effect: with the intent recorded and nothing done, or done and the result unrecorded. */
export const BOUNDARIES = ["before", "after"] as const;

/**
 * Everything that the controller and a host do to the outside. Each name belongs to one call of `effect`.
 *
 * A row has the process that acts, the intent that stands on record before the act, and the result that follows it.
 */
export const EFFECTS = {
  "mirror.sync": ["controller", "the plan is moving", "none: it is done at each opening"],
  "mirror.base": ["controller", "a step needs the base's tip", "the commit's ref"],
  "mirror.keep": ["controller", "a step has made a commit", "the step's own"],

  "dispatch.launch": ["controller", "the attempt and its launch", "the host's claim"],
  "dispatch.prepare": ["controller", "the worktree's row, and the launch", "the host's claim"],
  "dispatch.turn": ["host", "`turn-started`", "`turn-ended`"],
  "worktree.create": ["host", "the worktree's row and token", "the token in the folder"],
  "worktree.checkout": ["host", "the launch", "the worktree's notes, or the next event"],
  "worktree.discard": ["host", "it was made ahead, and does not fit", "the folder is gone"],
  "host.spawn": ["host", "the launch's marker", "`spawned`"],
  "host.stop": ["controller", "the launch is halted or superseded", "`ended`"],
  "host.dismiss": ["controller", "`ended`", "the host's socket is gone"],
  "host.end-lost": ["controller", "the dead host's claim", "`ended`"],

  "job.setup": ["host", "the setup's key is cleared", "`job`, and the key"],
  "job.commit": ["host", "`turn-ended`", "`job`"],
  "job.check": ["host", "the launch", "`job`"],
  "job.smoke": ["host", "the launch", "`job`"],
  "job.reset": ["host", "the lock is resetting", "`job`"],
  "job.teardown": ["host", "the worktree is owed its removal", "`job`"],

  "commit.work": ["host", "`turn-ended`", "`committed`"],
  "commit.draft": ["host", "`turn-started`", "`draft`"],
  "commit.collect": ["controller", "`committed`, `draft` or `unsaved`", "the head, the tip or the save"],

  "verify.launch": ["controller", "the launch", "the host's claim"],
  "verify.baseline": ["controller", "the launch", "the host's claim"],
  "verify.review": ["controller", "the attempt and its launch", "the host's claim"],
  "verify.combined": ["controller", "the combination and its launch", "the host's claim"],

  "send.steer": ["controller", "the message", "`sending`, then `received`"],
  "send.interrupt": ["controller", "the message, or the launch's halt", "`turn-ended`"],
  "send.permit": ["controller", "the answer", "the turn goes on"],
  "send.read-back": ["controller", "the message is in doubt, and the launch", "the host's claim"],
  "send.notify": ["controller", "the event", "the plan's last notified event"],

  "deliver.branch": ["controller", "the evidence", "the task's copied commit"],
  "deliver.combined": ["controller", "every task is delivered", "the combination"],
  "deliver.view": ["controller", "the request and its launch", "the host's claim"],

  "push.head": ["controller", "the commit that is being pushed", "the pushed commit"],
  "push.join": ["controller", "the delivery's joins", "the delivery's target"],
  "push.remove-join": ["controller", "the delivery has another target", "the delivery's joins"],
  "push.restore-head": ["controller", "the delivery is to be reopened", "it is so no longer"],
  "push.restore-target": ["controller", "the new target, and the joins", "the delivery's target"],
  "push.remove-target": ["controller", "the mismatch", "none"],

  "pull-request.create": ["controller", "the delivery's target", "its number"],
  "pull-request.describe": ["controller", "the evidence", "the verification"],
  "pull-request.retarget": ["controller", "the new target", "the delivery's target"],
  "pull-request.reopen": ["controller", "the delivery is to be reopened", "it is so no longer"],
  "pull-request.reopen-child": ["controller", "the new target", "the delivery's target"],
  "pull-request.rerun": ["controller", "the re-run", "a note in the history"],
  "pull-request.reply": ["controller", "the threads that are owed an answer", "none is owed"],

  "note.issue": ["controller", "the verification", "the note's text"],
  "note.board": ["controller", "the verification", "the issue is on the board"],
  "note.reply": ["controller", "the threads that are owed an answer", "none is owed"],

  "restack.fetch-base": ["controller", "a step needs the forge's base", "the fetched ref"],
  "restack.adopt": ["controller", "the branch is not at the copied commit", "the task's head"],
  "restack.join": ["controller", "the parents' heads", "the task's parent"],
  "restack.branch": ["controller", "a parent's mark has changed", "the task's head and parent"],
  "restack.begin-merge": ["host", "the conflict and its launch", "`turn-started`"],
  "restack.commit-merge": ["host", "`turn-ended`", "`committed`"],
  "restack.keep-join": ["controller", "`committed`", "the task has no conflict"],

  "land.move": ["controller", "the landing's commits, checked", "the tasks are landed"],
  "land.pin": ["controller", "the base has moved", "the tasks are landed"],
  "land.ready": ["controller", "the request", "the pull request that is being merged"],
  "land.merge": ["controller", "the pull request that is being merged", "the task is landed"],
  "land.enqueue": ["controller", "the pull request that is being merged", "the head is in the queue"],

  "release.launch": ["controller", "the worktree is owed something, and the launch", "the host's claim"],
  "release.snapshot": ["host", "the launch", "`unsaved`, or the next act"],
  "release.copy": ["controller", "the commit is in the mirror", "the save"],
  "release.update": ["host", "the worktree is saved", "`updated`"],
  "archive.remove": ["host", "the worktree is saved", "`removed`"],
  "archive.spare": ["controller", "the worktree is marked as removed", "none"],
  "archive.logs": ["controller", "the launch is past keeping", "it has expired"],

  "reset.launch": ["controller", "the lock is resetting, and the launch", "the host's claim"],
} as const satisfies Record<string, readonly [actor: "controller" | "host", intent: string, result: string]>;

export type Effect = keyof typeof EFFECTS;
export type Boundary = (typeof BOUNDARIES)[number];
export type CrashPoint = `${Effect}.${Boundary}`;

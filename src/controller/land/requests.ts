import { TowlineError } from "../../core/errors.ts";
import type { Request } from "../../core/request.ts";
import { isKind } from "../../core/request.ts";
import type { Task } from "../../core/task.ts";
import { afterRemedy } from "../../core/trouble.ts";
import { refuseRequest } from "../../store/requests.ts";
import type { Controller } from "../controller.ts";
import type { Step } from "../steps.ts";
import { archive, isArchivingDue } from "./archive.ts";
import { isLandingDue, land } from "./land.ts";
import { openView } from "./view.ts";

/** The effect that takes a request further, unless it is waiting for a task, a check or a clean-up. */
function effectOf(
  controller: Controller,
  request: Request,
  isMoving: (task: Task) => boolean,
): (() => Promise<void> | void) | false {
  const { store } = controller;
  if (isKind(request, "land")) return isLandingDue(store, request, isMoving) && (() => land(controller, request));
  if (isKind(request, "archive")) return isArchivingDue(store, request) && (() => archive(controller, request));
  return isKind(request, "open") && !request.progress.worktree && (() => openView(controller, request));
}

/** It has the whole plan as its subject, so it never runs beside the step that reads the user's repository. */
export function requestStep(
  controller: Controller,
  request: Request,
  isMoving: (task: Task) => boolean,
): Step | undefined {
  const { store } = controller;
  const effect = effectOf(controller, request, isMoving);
  if (!effect) return undefined;
  const run = async (): Promise<void> => {
    try {
      await effect();
    } catch (error) {
      if (!(error instanceof TowlineError)) throw error;
      refuseRequest(store, request, error.message, error.fix);
    }
  };
  return {
    plan: request.plan,
    subject: request.plan,
    run,
    fail: (message, remedy) => refuseRequest(store, request, message, afterRemedy({ remedy }, request.key)),
  };
}

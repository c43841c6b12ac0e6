import type { Locator, Page } from "playwright-core";
import { update } from "../../src/agents/acp/fixtures/scripted.ts";
import { shellWord } from "../../src/core/text.ts";

export const openTab = (page: Page, name: string) =>
  page.getByRole("navigation", { name: "Parts of the task" }).getByRole("link", { name }).click();

export const region = (page: Page, name: string) => page.getByRole("region", { name, exact: true });

/** Waits until the text is there. */
export const sees = (within: Page | Locator, text: string | RegExp) => within.getByText(text).first().waitFor();

export const hasStatus = (page: Page, status: string) =>
  page.locator(".task-view .title-bar .badge").getByText(status, { exact: true }).waitFor();

/** The row of the mail tab that has the text, once it is in that state. */
export const hasMail = (page: Page, text: string, state: string) =>
  region(page, "Mail").getByRole("listitem").filter({ hasText: text }).locator(".badge").getByText(state).waitFor();

export async function send(page: Page, text: string, mode = "Queue") {
  const box = page.getByRole("form", { name: "Message the agent" });
  await box.getByRole("textbox").fill(text);
  await box.getByRole("button", { name: mode }).click();
  await box.getByRole("button", { name: "Send" }).click();
  await sees(box, "Last message");
}

/** A whole call of the scripted ACP agent. */
export const ran = (command: string, output: string, status = "completed") =>
  update("tool_call", {
    toolCallId: command,
    kind: "execute",
    title: "Run",
    status,
    rawInput: { command },
    content: [{ type: "content", content: { type: "text", text: output } }],
  });

/** The settings for a reviewer that always gives this answer. */
export const reviewer = (answer: object) => ({
  reviewer: "critic",
  agents: { critic: { kind: "command", command: `printf '%s\\n' ${shellWord(JSON.stringify(answer))}` } },
});

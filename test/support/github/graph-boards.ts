import { found, type HostedBoard, isPull, nodeIdOf } from "./model.ts";
import type { GitHubStandIn } from "./stand-in.ts";

const idOf = (board: HostedBoard) => `board:${board.owner}/${board.number}`;

function itemNodes(board: HostedBoard) {
  return board.items.map(({ content, status }, index) => ({
    __typename: "ProjectV2Item",
    id: `${idOf(board)}/${index}`,
    fieldValueByName: status && { __typename: "ProjectV2ItemFieldSingleSelectValue", name: status },
    ...contentOf(content),
  }));
}

function contentOf(content: HostedBoard["items"][number]["content"]) {
  if (content === "redacted") return { type: "REDACTED", content: null };
  if (content === "draft") return { type: "DRAFT_ISSUE", content: { __typename: "DraftIssue", title: "A draft" } };
  const [type, __typename] = isPull(content) ? ["PULL_REQUEST", "PullRequest"] : ["ISSUE", "Issue"];
  const repository = { nameWithOwner: content.repo.name };
  return { type, content: { __typename, title: content.title, number: content.number, repository } };
}

export const boardNode = (hub: GitHubStandIn, id: string) =>
  hub.boards.flatMap(itemNodes).find((item) => item.id === id);

/** Projects v2. */
export function boardRoot(hub: GitHubStandIn) {
  const boardOf = (id: string) => found(hub.boards.find((board) => idOf(board) === id));
  return {
    repositoryOwner: ({ login }: { login: string }) => ({
      __typename: "Organization",
      projectV2({ number }: { number: number }) {
        const board = boardOf(`board:${login}/${number}`);
        const options = board.statuses.map((name) => ({ id: `option:${name}`, name }));
        const field = { __typename: "ProjectV2SingleSelectField", id: "status", options };
        return { id: idOf(board), field, items: itemNodes(board) };
      },
    }),
    addProjectV2ItemById({ input }: { input: { projectId: string; contentId: string } }) {
      const board = boardOf(input.projectId);
      const content = found(
        hub.repos.flatMap(({ issues }) => issues).find((issue) => nodeIdOf(issue) === input.contentId),
      );
      if (!board.items.some((item) => item.content === content)) board.items.push({ content, status: null });
      return { item: itemNodes(board)[board.items.findIndex((item) => item.content === content)] };
    },
    updateProjectV2ItemFieldValue({
      input,
    }: {
      input: { projectId: string; itemId: string; value: Record<string, string> };
    }) {
      const board = boardOf(input.projectId);
      const item = found(board.items[itemNodes(board).findIndex(({ id }) => id === input.itemId)]);
      item.status = found(board.statuses.find((name) => `option:${name}` === input.value.singleSelectOptionId));
      return {};
    },
  };
}

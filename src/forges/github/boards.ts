import * as z from "zod/mini";
import type { Board, BoardItem } from "../../core/forge.ts";
import { ForgeError } from "../../core/forge-error.ts";
import type { IssueRef } from "../../core/issue.ts";
import { listOf } from "../../core/text.ts";
import { issuePath, maybe, type Shape } from "../rest.ts";
import { mapped, text } from "../shapes.ts";
import type { Client } from "./client.ts";
import { allPages, PAGE_INFO, pageOf } from "./graphql.ts";

const STATUS = `fieldValueByName(name: "Status") { ... on ProjectV2ItemFieldSingleSelectValue { name } }`;
const LINK = "title number repository { nameWithOwner }";
const ITEMS = `items(first: 100, after: $after) { ${PAGE_INFO} nodes {
  type ${STATUS} content { ... on DraftIssue { title } ... on Issue { ${LINK} } ... on PullRequest { ${LINK} } }
} }`;
const FIELD = `id field(name: "Status") { ... on ProjectV2SingleSelectField { id options { id name } } }`;
const ADD = `mutation($input: AddProjectV2ItemByIdInput!) { addProjectV2ItemById(input: $input) { item { id ${STATUS} } } }`;
const SET = `mutation($input: UpdateProjectV2ItemFieldValueInput!) { updateProjectV2ItemFieldValue(input: $input) { __typename } }`;
const READ = `query($id: ID!) { node(id: $id) { ... on ProjectV2Item { ${STATUS} } } }`;

const KINDS: Record<string, BoardItem["kind"]> = { ISSUE: "issue", PULL_REQUEST: "pull-request", DRAFT_ISSUE: "draft" };

const withStatus = z.object({ fieldValueByName: maybe(z.object({ name: z.string() })) });
const content = z.object({
  title: text,
  number: maybe(z.number()),
  repository: maybe(z.object({ nameWithOwner: z.string() })),
});
const item: Shape<BoardItem> = mapped(z.extend(withStatus, { type: text, content: maybe(content) }), (raw) => {
  const { title = "", number, repository } = raw.content ?? {};
  return {
    kind: (raw.content && KINDS[raw.type]) ?? "hidden",
    title,
    status: raw.fieldValueByName?.name ?? null,
    ref: number && repository ? { repo: repository.nameWithOwner.toLowerCase(), number } : null,
  };
});
const option = z.object({ id: z.string(), name: z.string() });
const statusField = z.object({ id: z.string(), field: maybe(z.object({ id: z.string(), options: z.array(option) })) });
const added = z.object({ addProjectV2ItemById: z.object({ item: z.extend(withStatus, { id: z.string() }) }) });

/** The owner may be a user or an organisation. */
async function readBoard<Value>(
  { graphql }: Client,
  board: Board & { after?: string | null },
  selection: string,
  shape: Shape<Value>,
): Promise<Value> {
  const query = `query($owner: String!, $number: Int! ${"after" in board ? ", $after: String" : ""}) {
    repositoryOwner(login: $owner) { ... on ProjectV2Owner { projectV2(number: $number) { ${selection} } } }
  }`;
  const owner = z.nullable(z.object({ projectV2: shape }));
  const { repositoryOwner } = await graphql.run(query, board, z.object({ repositoryOwner: owner }));
  if (!repositoryOwner) throw new ForgeError("not-found", `There is no user or organisation ${board.owner}.`);
  return repositoryOwner.projectV2;
}

export function boardItems(client: Client, board: Board): Promise<BoardItem[]> {
  const shape = z.object({ items: pageOf(item) });
  return allPages(async (after) => (await readBoard(client, { ...board, after }, ITEMS, shape)).items);
}

export async function boardStatuses(client: Client, board: Board): Promise<string[]> {
  const { field } = await readBoard(client, board, FIELD, statusField);
  return field?.options.map(({ name }) => name) ?? [];
}

export async function setBoardStatus(
  client: Client,
  board: Board,
  ref: IssueRef,
  status: string,
): Promise<{ status: string | null }> {
  const { graphql, rest } = client;
  const { id: projectId, field } = await readBoard(client, board, FIELD, statusField);
  const wanted = field?.options.find(({ name }) => name === status);
  if (!field || !wanted) {
    const names = listOf(field?.options.map(({ name }) => name) ?? []) || "none";
    throw new ForgeError("refused", `The board has no status "${status}". It has ${names}.`);
  }
  const { node_id: contentId } = await rest.get(issuePath(ref), z.object({ node_id: z.string() }));
  // Adding an issue that is already there gives its item.
  const { item: present } = (await graphql.run(ADD, { input: { projectId, contentId } }, added)).addProjectV2ItemById;
  if (present.fieldValueByName?.name !== status) {
    const input = { projectId, itemId: present.id, fieldId: field.id, value: { singleSelectOptionId: wanted.id } };
    await graphql.run(SET, { input }, z.object({}));
  }
  const { node } = await graphql.run(READ, { id: present.id }, z.object({ node: withStatus }));
  return { status: node.fieldValueByName?.name ?? null };
}

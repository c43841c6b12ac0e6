/** What an operation is called over MCP: `task_list`. */
export function toolName(operation: string): string {
  return operation.replaceAll(" ", "_");
}

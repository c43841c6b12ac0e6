/** The controller's stderr is the home's `controller.log`. */
export function logError(subject: string, error: unknown): void {
  console.error(new Date().toISOString(), subject, error);
}

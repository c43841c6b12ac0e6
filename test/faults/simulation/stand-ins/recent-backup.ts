/** The store is in memory, and has no file to copy. */
export function renewRecentBackup() {}

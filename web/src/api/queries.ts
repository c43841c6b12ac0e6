import {
  keepPreviousData,
  QueryClient,
  type UseMutationResult,
  type UseQueryResult,
  useMutation,
  useQuery,
} from "@tanstack/react-query";
import type { OperationName, ResultOf } from "../../../src/operations/table.ts";
import { ApiError, change, type InputOf, read } from "./client.ts";

export const queryClient = new QueryClient({
  defaultOptions: {
    // The server is on this machine, and says when to read again.
    queries: { networkMode: "always", retry: false, refetchOnWindowFocus: false, refetchOnReconnect: false },
    mutations: { networkMode: "always" },
  },
});

/** The first part of the key of a query that is read again when the store changes. */
export const LIVE = "live";

/** The input of `plan list` for both the sidebar and the overview, so that they make one request. */
export const NEWEST_PLANS = { limit: 20 };

export interface ReadOptions {
  /** What the answer depends on, such as a commit. It is then read again only when that changes. */
  pinnedTo?: string | number | null;
  /** Show the last answer while that for a new input is on its way. */
  keepPrevious?: boolean;
  enabled?: boolean;
}

/** An operation's result, kept up to date. */
export function useRead<Name extends OperationName>(
  name: Name,
  input: InputOf<Name>,
  { pinnedTo, keepPrevious, enabled }: ReadOptions = {},
): UseQueryResult<ResultOf<Name>, ApiError> {
  return useQuery<ResultOf<Name>, ApiError>({
    queryKey: pinnedTo === undefined ? [LIVE, name, input] : [name, input, pinnedTo],
    queryFn: ({ signal }) => read(name, input, signal),
    staleTime: pinnedTo === undefined ? 0 : Infinity,
    placeholderData: keepPrevious ? keepPreviousData : undefined,
    enabled,
  });
}

export function useChange<Name extends OperationName>(
  name: Name,
): UseMutationResult<ResultOf<Name>, ApiError, InputOf<Name>> {
  return useMutation<ResultOf<Name>, ApiError, InputOf<Name>>({
    mutationFn: (input) => change(name, input),
    onSettled: refresh,
  });
}

let isRefreshing = false;
let isOutdated = false;

/** Reads what is on the screen again. It rests for as long as that took, so a busy plan cannot keep the server busy. */
export function refresh(): void {
  isOutdated = true;
  if (isRefreshing) return;
  isRefreshing = true;
  void (async () => {
    while (isOutdated) {
      // A read that is under way may have begun before the change.
      isOutdated = queryClient.isFetching({ queryKey: [LIVE] }) > 0;
      const start = performance.now();
      await queryClient.invalidateQueries(
        {
          predicate: ({ queryKey, state }) =>
            queryKey[0] === LIVE || (state.error instanceof ApiError && state.error.status === 0),
        },
        { cancelRefetch: false },
      );
      await new Promise((resolve) => setTimeout(resolve, Math.min(Math.max(200, performance.now() - start), 3000)));
    }
    isRefreshing = false;
  })();
}

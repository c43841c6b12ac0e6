import { useEffect, useState } from "react";
import type { Layout, Topology } from "./layout.ts";

/** The last one, so that coming back from another tab or a task draws at once. */
let kept: { key: string; layout: Layout } | undefined;

/** Lays the graph out in a worker, and only when its topology changes. The last layout stands until then. */
export function useLayout(topology: Topology): Layout | "failed" | undefined {
  const key = JSON.stringify(topology);
  const [layout, setLayout] = useState<Layout | "failed" | undefined>(kept?.key === key ? kept.layout : undefined);
  useEffect(() => {
    if (kept?.key === key) return setLayout(kept.layout);
    const worker = new Worker(new URL("./layout-worker.ts", import.meta.url), { type: "module" });
    worker.onmessage = ({ data }: MessageEvent<Layout>) => {
      kept = { key, layout: data };
      setLayout(data);
      worker.terminate();
    };
    worker.onerror = () => setLayout("failed");
    worker.postMessage(key);
    return () => worker.terminate();
  }, [key]);
  return layout;
}

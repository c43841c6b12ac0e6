import {
  Ban,
  Check,
  CircleDashed,
  CircleHelp,
  Clock,
  type LucideIcon,
  ShieldCheck,
  TriangleAlert,
  X,
} from "lucide-react";
import type { ReactNode } from "react";
import { Badge, type Tone } from "./status.tsx";

const LOOKS: [Tone, LucideIcon, string[]][] = [
  ["good", ShieldCheck, ["verified"]],
  ["good", Check, ["passed", "met", "finished", "delivered", "approves", "picked", "combined", "cleared", "merged"]],
  ["bad", X, ["failed", "not met", "errored", "requests changes", "void", "blocked"]],
  ["warn", TriangleAlert, ["accepted", "unchecked", "interrupted", "flaky"]],
  ["warn", CircleHelp, ["unknown", "unreadable"]],
  ["info", Clock, ["running", "working", "verifying", "pending", "queued", "sending"]],
  ["neutral", Ban, ["cancelled", "expired", "dropped", "closed"]],
];

/** The server's word for how something went, with a shape and a colour. `children` says it at more length. */
export function Word({ word, children = word }: { word: string; children?: ReactNode }): ReactNode {
  const [tone, icon] = LOOKS.find(([, , words]) => words.includes(word)) ?? ["neutral", CircleDashed];
  return (
    <Badge tone={tone} icon={icon}>
      {children}
    </Badge>
  );
}

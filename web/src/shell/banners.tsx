import { PowerOff, Unplug } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { link } from "../api/live.ts";
import { useObserved } from "../api/observed.ts";
import { useRead } from "../api/queries.ts";
import { Command } from "../ui/command.tsx";
import { FixButton } from "../ui/fix.tsx";
import { Failure } from "../ui/states.tsx";

/** A command wakes its plan a moment before its controller answers. */
const STARTING = 2000;

function ControllerDown({ message, next }: { message: string; next: string }): ReactNode {
  const [isShown, setShown] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setShown(true), STARTING);
    return () => clearTimeout(timer);
  }, []);
  if (!isShown) return null;
  return (
    <div className="banner tone-warn" role="alert">
      <PowerOff aria-hidden />
      <p>{message}</p>
      <FixButton command={next} />
    </div>
  );
}

export function Banners(): ReactNode {
  const { data, error } = useRead("controller status", {});
  if (useObserved(link) === "down")
    return (
      <div className="banner tone-bad" role="alert">
        <Unplug aria-hidden />
        <p>The link to Towline is down, so this page may be out of date. It catches up when the server is back.</p>
        <Command command="towline web" />
      </div>
    );
  if (error && error.status !== 0) return <Failure error={error} />;
  return data?.next && <ControllerDown message={data.message} next={data.next} />;
}

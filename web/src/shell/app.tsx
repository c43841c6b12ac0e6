import { Compass, KeyRound } from "lucide-react";
import { lazy, type ReactNode, Suspense, useEffect, useRef } from "react";
import { Link, Route, Switch, useLocation } from "wouter";
import { link } from "../api/live.ts";
import { useObserved } from "../api/observed.ts";
import { OverviewPage } from "../overview/overview-page.tsx";
import { Command } from "../ui/command.tsx";
import { FixDialog } from "../ui/fix-dialog.tsx";
import { Empty, Loading } from "../ui/states.tsx";
import { Toasts } from "../ui/toasts.tsx";
import { Banners } from "./banners.tsx";
import { Boundary } from "./boundary.tsx";
import { useKeys } from "./keys.ts";
import { Sidebar } from "./sidebar.tsx";

const PlanPage = lazy(() => import("../plan/plan-page.tsx"));
const TaskPage = lazy(() => import("../task/task-page.tsx"));
const CatalogPage = lazy(() => import("../catalog/catalog-page.tsx"));

function SignedOut(): ReactNode {
  return (
    <main className="signed-out">
      <h1>Towline</h1>
      <Empty icon={KeyRound} title="This browser is not signed in">
        <p>
          Each link works once, and <code>towline web --stop</code> signs every browser out. For a new link, run:
        </p>
        <Command command="towline web" />
      </Empty>
    </main>
  );
}

export function App(): ReactNode {
  const [path] = useLocation();
  const main = useRef<HTMLElement>(null);
  const shown = useRef(path);
  useKeys();
  useEffect(() => {
    if (shown.current === path) return;
    shown.current = path;
    scrollTo(0, 0);
    if (!main.current?.contains(document.activeElement)) main.current?.focus({ preventScroll: true });
  }, [path]);
  if (useObserved(link) === "signed-out") return <SignedOut />;
  return (
    <div className="app">
      <a className="skip button" href="#main">
        Skip to the content
      </a>
      <Sidebar />
      <main id="main" ref={main} tabIndex={-1}>
        <Banners />
        <Boundary key={path}>
          <Suspense fallback={<Loading />}>
            <Switch>
              <Route path="/">
                <OverviewPage />
              </Route>
              <Route path="/tasks">
                <CatalogPage />
              </Route>
              <Route path="/tasks/*">{(params) => <TaskPage id={params["*"]} />}</Route>
              <Route path="/plans/:id">{({ id }) => <PlanPage id={id} />}</Route>
              <Route>
                <Empty icon={Compass} title="There is no such page">
                  <Link href="/">Go to the overview</Link>
                </Empty>
              </Route>
            </Switch>
          </Suspense>
        </Boundary>
      </main>
      <FixDialog />
      <Toasts />
    </div>
  );
}

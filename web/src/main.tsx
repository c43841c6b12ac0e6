import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { goLive } from "./api/live.ts";
import { queryClient } from "./api/queries.ts";
import { App } from "./shell/app.tsx";
import "./styles/base.css";
import "./styles/controls.css";
import "./styles/parts.css";
import "./styles/shell.css";

goLive();
createRoot(document.getElementById("root") ?? document.body).render(
  <QueryClientProvider client={queryClient}>
    <App />
  </QueryClientProvider>,
);

import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  plugins: [react()],
  build: {
    outDir: "../dist/page",
    emptyOutDir: false,
    // The content security policy allows no data: URL.
    assetsInlineLimit: 0,
    // React Flow's dependencies carry directives for the React compiler, which mean nothing in a bundle.
    rolldownOptions: { checks: { moduleLevelDirective: false, bundlerTimings: false } },
    reportCompressedSize: false,
    license: { fileName: "assets/licences.md" },
  },
});

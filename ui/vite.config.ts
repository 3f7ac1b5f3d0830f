import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  plugins: [react()],
  clearScreen: false,
  server: { port: 1420, strictPort: true, fs: { allow: [".", "../icons"] } },
  // The content security policy allows no `data:` address.
  build: { assetsInlineLimit: 0, modulePreload: { polyfill: false } },
});

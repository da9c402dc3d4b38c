import { execFileSync } from "node:child_process";
import { defineConfig } from "@playwright/test";

const onPath = () => execFileSync("sh", ["-c", "command -v chromium || command -v chromium-browser"]).toString().trim();

export default defineConfig({
  workers: 1,
  timeout: 120_000,
  expect: { timeout: 20_000 },
  reporter: "list",
  outputDir: "../../../../target/browser-tests",
  use: {
    launchOptions: { executablePath: process.env.CHROMIUM ?? onPath() },
    screenshot: "only-on-failure",
    actionTimeout: 20_000,
  },
});

import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { expect, repository, test } from "./newsroom.js";

test("schemathesis finds no server error, and no answer that the OpenAPI document does not describe", async ({
  newsroom,
}) => {
  test.setTimeout(600_000);
  // A named pipe that nothing writes to stands for a station.
  spawnSync("mkfifo", [newsroom.path("radio")]);
  writeFileSync(newsroom.path("desk.toml"), '[[station]]\nname = "Pipe"\nurl = "radio"\nlanguage = "en"\n');
  const address = await newsroom.serve("--watch", "desk.toml");
  const { recordings } = await (await fetch(`${address}api/recordings`)).json();
  writeFileSync(newsroom.path("schemathesis.toml"), `[parameters]\n"path.id" = "${recordings.at(-1).recording_id}"\n`);
  const flags = `--checks not_a_server_error,content_type_conformance,response_schema_conformance --seed 1
    --max-examples ${process.env.EXAMPLES ?? 15} --request-timeout 60 --exclude-path /api/alerts/events`;
  const run = spawnSync(
    repository(".venv/bin/schemathesis"),
    ["run", `${address}api/openapi.json`, ...flags.split(/\s+/)],
    newsroom.options,
  );
  expect(run.status, `${run.error ?? ""}${run.stdout}${run.stderr}`).toBe(0);
});

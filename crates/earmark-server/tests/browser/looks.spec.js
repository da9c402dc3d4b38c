import axe from "axe-core";
import { expect, test } from "./newsroom.js";

const SCREENS = [
  { colorScheme: "light", viewport: { width: 1280, height: 800 } },
  { colorScheme: "dark", viewport: { width: 360, height: 740 } },
];

for (const screen of SCREENS) {
  test(`every view fits ${screen.viewport.width} pixels and is accessible in ${screen.colorScheme}`, async ({
    page,
    newsroom,
  }) => {
    const address = await newsroom.serve();
    const { recordings } = await (await fetch(`${address}api/recordings`)).json();
    await page.setViewportSize(screen.viewport);
    await page.emulateMedia(screen);
    const views = [
      ["search?q=president OR 東京 OR 안녕", ".hit"],
      ["trends?q=president&q=weather", "canvas"],
      ["recordings", "tbody"],
      [`recordings/${recordings.at(-1).recording_id}?q=the`, ".word.found"],
      ["live", "text=No alerts yet"],
      ["add", "text=Once a file has been sent"],
    ];
    for (const [route, sign] of views) {
      await page.goto(`${address}#/${route}`);
      await expect(page.locator(sign).first()).toBeVisible();
      const { violations } = await page.evaluate(`${axe.source}; axe.run()`);
      expect
        .soft(
          violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`),
          route,
        )
        .toEqual([]);
      expect
        .soft(await page.evaluate(() => document.documentElement.scrollWidth), route)
        .toBeLessThanOrEqual(screen.viewport.width);
    }
  });
}

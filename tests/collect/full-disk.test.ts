import { open } from "node:fs/promises";
import { expect, test, vi } from "vitest";
import { DAY } from "../../src/base/time.ts";
import { verifyLake } from "../../src/commands/verify.ts";
import { estate } from "../../src/simulator/estate.ts";
import { plainWorld } from "../support/few-tables.ts";
import { assertViewsMatchRecord } from "../support/record.ts";
import { T0 } from "../support/world.ts";

test.for([0, 5, 14, 19])(
  "a disk that fills in the middle of write %i gives a clear error and harms nothing",
  async (room) => {
    const w = plainWorld();
    w.adf().add(estate("finance", { seed: 1, from: T0 - 4 * DAY, to: T0 - DAY, present: T0 }));
    const handle = await open(import.meta.filename);
    const files = Object.getPrototypeOf(handle);
    await handle.close();
    const { writeFile } = files;
    const spy = vi.spyOn(files, "writeFile").mockImplementation(async function (this: unknown, bytes: any) {
      if (room-- > 0) return writeFile.call(this, bytes);
      await writeFile.call(this, bytes.subarray(0, 10));
      throw Object.assign(new Error("ENOSPC: no space left on device, write"), { code: "ENOSPC" });
    });
    expect((await w.sync())[0]).toMatch(
      /^Could not write .*no space left on device. The disk is full. Nothing was harmed/,
    );
    spy.mockRestore();
    expect(await w.sync()).toEqual([]);
    await assertViewsMatchRecord(w.simulator, w.rows, 0);
    expect((await verifyLake(await w.context(), { tables: true })).faults).toEqual([]);
  },
);

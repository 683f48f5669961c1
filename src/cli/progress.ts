import type { OnProgress, ProgressEvent } from "../base/progress.ts";
import { SECOND } from "../base/time.ts";
import { digits, roughly } from "../base/words.ts";

const IN_BYTES = ["verifying", "archiving", "reading logs"];

interface Tracked extends ProgressEvent {
  /** Where it stood when this step began, for working out its pace. */
  start: { at: number; done: number };
}

/** Keeps each source's latest progress, and says in one line how far the work has come and how long it will take. */
export class ProgressMeter {
  private readonly sources = new Map<string, Tracked>();

  update(event: ProgressEvent, now: number): void {
    const known = this.sources.get(event.source);
    const goesOn = known?.step === event.step && event.done >= known.done;
    this.sources.set(event.source, { ...event, start: goesOn ? known.start : { at: now, done: event.done } });
  }

  line(now: number): string {
    const working = [...this.sources.values()].filter(({ done, total }) => done < total);
    const left = working
      .map(({ done, total, start }) => ((total - done) * (now - start.at)) / (done - start.done))
      .filter((ms) => ms > 0 && Number.isFinite(ms));
    const steps = [...new Set(working.map(({ step }) => step))].map((step) => {
      const parts = working.filter((part) => part.step === step);
      const sum = (field: "done" | "total"): number => parts.reduce((all, part) => all + part[field], 0);
      const who = parts.length > 2 ? `${parts.length} sources` : parts.map(({ source }) => source).join(", ");
      const amount = IN_BYTES.includes(step)
        ? `${Math.floor((100 * sum("done")) / sum("total"))}%`
        : `${digits(sum("done"))} of ${digits(sum("total"))}`;
      return `${who}: ${step}${sum("done") > 0 ? ` ${amount}` : ""}`;
    });
    return steps.join("; ") + (left.length > 0 ? `, about ${roughly(Math.max(SECOND, ...left))} left` : "");
  }
}

/** Shows progress on standard error while work runs: one changing line in a terminal, and a line now and then in a log. */
export async function withProgress<T>(work: (onProgress: OnProgress) => Promise<T>): Promise<T> {
  const { stderr } = process;
  const meter = new ProgressMeter();
  const erase = stderr.isTTY ? "\r\x1b[K" : "";
  const draw = (): void => {
    const line = meter.line(Date.now());
    if (line) stderr.write(stderr.isTTY ? erase + line.slice(0, stderr.columns - 1) : `${line}\n`);
  };
  const timer = setInterval(draw, stderr.isTTY ? 250 : 5 * SECOND).unref();
  try {
    return await work((event) => meter.update(event, Date.now()));
  } finally {
    clearInterval(timer);
    stderr.write(erase);
  }
}

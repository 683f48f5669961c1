import { SECOND } from "../base/time.ts";
import { type Activity, type Failure, type History, hasEnded, type Run, startOf, type TriggerRun } from "./model.ts";
import type { Random } from "./random.ts";

/** An activity to run. Without a duration it takes as long as what happens inside it. */
export interface Step extends Pick<Activity, "name" | "type" | "input" | "output" | "userProperties" | "failure"> {
  durationInMs?: number;
}

export type Plan = (run: RunBuilder) => void;
export type RunOptions = Partial<Run> & Pick<Run, "pipeline">;

/** Plays out one run step by step, as a pipeline would: after a failure, nothing more starts. */
export class RunBuilder {
  readonly run: Run;
  private time: number;
  private failed: { name: string; failure: Failure } | undefined;
  private iteration: string | undefined;

  private constructor(
    private readonly history: History,
    readonly random: Random,
    start: number,
    options: RunOptions,
  ) {
    this.time = start + random.between(200, 3 * SECOND);
    const changes = [
      { at: start, status: "Queued" },
      { at: this.time, status: "InProgress" },
    ];
    this.run = { id: random.guid(), changes, activities: [], ...options };
  }

  /** Adds a run to the history, with any child runs that its plan starts. */
  static play(history: History, random: Random, start: number, options: RunOptions, plan: Plan): Run {
    const builder = new RunBuilder(history, random, start, options);
    const { run } = builder;
    history.runs.push(run);
    plan(builder);
    if (builder.failed)
      run.message = `Operation on target ${builder.failed.name} failed: ${builder.failed.failure.message}`;
    if (builder.isGoing)
      run.changes.push({
        at: builder.time + random.between(300, 1500),
        status: builder.failed ? "Failed" : "Succeeded",
      });
    return run;
  }

  step(step: Step): void {
    this.around(step, () => {
      this.time += step.durationInMs ?? SECOND;
      return step.failure;
    });
  }

  /** A failed try, followed by the step itself. */
  retry(failedTry: Step, step: Step): void {
    if (this.failed) return;
    this.step(failedTry);
    this.failed = undefined;
    this.time += 30 * SECOND;
    this.step(step);
  }

  /** All turns run, so many at once, even after one has failed. */
  forEach<T>(name: string, items: readonly T[], atOnce: number, turn: (item: T) => void): void {
    this.around({ name, type: "ForEach", input: { ItemsCount: String(items.length) } }, () => {
      const lanes = Array.from({ length: atOnce }, () => this.time);
      let anyFailed = false;
      items.forEach((item, index) => {
        this.time = lanes[index % atOnce] ?? this.time;
        this.iteration = `${String(index).padStart(8, "0")}-5d1c-4f0e-9a77-3c0de5e1a7e5`;
        turn(item);
        anyFailed ||= this.failed !== undefined;
        this.failed = undefined;
        lanes[index % atOnce] = this.time;
      });
      this.time = Math.max(...lanes);
      this.iteration = undefined;
      return anyFailed
        ? { code: "ActionFailed", message: "Activity failed because an inner activity failed" }
        : undefined;
    });
  }

  child(name: string, options: RunOptions, plan: Plan): void {
    const output = { pipelineName: options.pipeline, pipelineRunId: "" };
    const input = {
      pipeline: { referenceName: options.pipeline, type: "PipelineReference" },
      waitOnCompletion: true,
      parameters: options.parameters,
    };
    this.around({ name, type: "ExecutePipeline", input, output }, () => {
      const parent = { id: this.run.id, pipeline: this.run.pipeline };
      const child = RunBuilder.play(this.history, this.random, this.time + 400, { ...options, parent }, plan);
      output.pipelineRunId = child.id;
      this.time = (child.changes.at(-1)?.at ?? this.time) + 700;
      return child.message ? { code: "BadRequest", message: child.message } : undefined;
    });
  }

  /** Someone cancels the run during this step. */
  cancelDuring(step: Step): void {
    if (this.failed) return;
    this.step(step);
    Object.assign(this.run.activities.at(-1) ?? {}, { status: "Cancelled", output: undefined });
    this.run.changes.push({ at: this.time, status: "Canceling" }, { at: this.time + 4 * SECOND, status: "Cancelled" });
    this.run.endless = this.random.chance(0.3);
  }

  private get isGoing(): boolean {
    return Number.isFinite(this.time) && this.run.changes.at(-1)?.status === "InProgress";
  }

  private around({ name, type, input, output, userProperties }: Step, work: () => Failure | undefined): void {
    if (this.failed || !this.isGoing) return;
    this.time += this.random.between(150, 900);
    const { time: start, iteration } = this;
    const activity: Activity = {
      id: this.random.guid(),
      name,
      type,
      start,
      end: start,
      status: "Succeeded",
      input,
      output,
      userProperties,
      iteration,
    };
    this.run.activities.push(activity);
    const failure = work();
    activity.end = this.time;
    if (!failure) return;
    Object.assign(activity, { status: "Failed", failure });
    this.failed = { name, failure };
  }
}

export interface Firing {
  name: string;
  at: number;
  /** Makes it a tumbling window of this length, whose status mirrors the run's. */
  windowInMs?: number;
}

/** Fires a trigger, which starts one run. */
export function fire(
  history: History,
  random: Random,
  { name, at, windowInMs }: Firing,
  options: RunOptions,
  plan: Plan,
): Run {
  const firedAt = at + random.between(100, 900);
  const type = windowInMs ? "TumblingWindowTrigger" : "ScheduleTrigger";
  // These ids fall as time advances.
  const id = `0858${String(9_999_999_999_999 - firedAt).padStart(13, "0")}${random.between(1e11, 1e12 - 1)}CU${random.between(10, 99)}`;
  const window = windowInMs ? { from: at - windowInMs, to: at } : undefined;
  const dimensions = window && {
    windowStartTime: new Date(window.from).toISOString(),
    windowEndTime: new Date(window.to).toISOString(),
  };
  const run = RunBuilder.play(
    history,
    random,
    firedAt + 300,
    { ...options, dimensions, trigger: { name, type, runId: id } },
    plan,
  );
  const ends = run.changes.filter(hasEnded).map((end) => ({ at: end.at + 2 * SECOND, status: end.status }));
  const changes = window ? [{ at: firedAt, status: "Running" }, ...ends] : [{ at: firedAt, status: "Succeeded" }];
  history.triggerRuns.push({
    id,
    name,
    type,
    changes,
    window,
    pipelines: { [run.pipeline]: run.id },
  } satisfies TriggerRun);
  return run;
}

/** Someone reruns a run, a while after its end. */
export function rerun(history: History, random: Random, run: Run, afterInMs: number, plan: Plan): Run {
  run.supersededAt = (run.changes.at(-1)?.at ?? startOf(run)) + afterInMs;
  const { pipeline, parameters, annotations } = run;
  return RunBuilder.play(
    history,
    random,
    run.supersededAt,
    { pipeline, parameters, annotations, groupId: run.groupId ?? run.id },
    plan,
  );
}

// One target's outbox in the lake. Any number of processes can use it, since each change is made under a lock.
import { Deadline, OutOfTime } from "../base/deadline.ts";
import { MINUTE, SECOND } from "../base/time.ts";
import type { Context } from "../config/context.ts";
import { withLock } from "../lake/lock.ts";
import { LOCKS, WorkingFile } from "../tables/working-files.ts";
import { History } from "./history.ts";
import { briefly, type Message } from "./message.ts";
import { compose, nextMessage, type Outbox } from "./outbox.ts";
import { LONGEST_QUIET_IN_MS, type PostFailure, post } from "./post.ts";
import { kindsFor, type Target } from "./targets.ts";
import { follow } from "./watching.ts";

const LOCK_WAIT_IN_MS = 45 * SECOND;
const RATE_WINDOW_IN_MS = 5 * MINUTE;

/**
 * Slack takes one message a second: https://docs.slack.dev/apis/web-api/rate-limits
 * A workflow in Teams can post 25 cards in five minutes, and fails the rest after it has accepted them. That is shared
 * with its owner's other workflows: https://learn.microsoft.com/connectors/teams/#limits
 */
const RATES: Record<Target["type"], { gapInMs: number; mostInWindow: number }> = {
  teams: { gapInMs: SECOND / 4, mostInWindow: 20 },
  slack: { gapInMs: SECOND, mostInWindow: 300 },
  webhook: { gapInMs: 0, mostInWindow: 300 },
};

export interface Delivered {
  sent: number;
  /** The messages and incidents that are kept for later. */
  owed: number;
  problems: string[];
}

export class Channel {
  private readonly file: WorkingFile<Outbox>;
  private readonly history: History;

  /** @param startedAt is when this sync or tick began. */
  constructor(
    private readonly context: Context,
    readonly target: Target,
    private readonly startedAt: number,
    private readonly abortSignal?: AbortSignal,
  ) {
    this.file = new WorkingFile(context.lake.tables, "outbox", target.name);
    this.history = new History(context.lake.archive, target.name);
  }

  /** The outbox as it was last saved. Undefined when it has yet to be made, or made again. */
  async peek(): Promise<Outbox | undefined> {
    const saved = await this.file.read();
    return saved?.sources && saved.waiting && saved.messages && saved.round && saved.postedAt ? saved : undefined;
  }

  /** Starts to watch those of these sources that are new to the target, and follows changes to its settings. */
  async watch(polled: string[]): Promise<Outbox> {
    const { context, target, startedAt } = this;
    const sources = [...polled, ...context.config.sources.map(({ name }) => name)];
    const kinds = new Map(sources.map((source) => [source, kindsFor(context, target, source)]));
    const followIn = (outbox: Outbox) =>
      follow(outbox, { configId: context.config.id, kinds, polled, startedAt, now: context.clock.now() });
    const saved = await this.peek();
    if (saved) {
      const before = JSON.stringify(saved);
      followIn(saved);
      if (JSON.stringify(saved) === before) return saved;
    }
    return this.change(async (outbox) => {
      const started = followIn(outbox);
      if (Object.keys(started).length > 0) await this.history.noteStart(startedAt, started);
      return outbox;
    });
  }

  /** @throws OutOfTime when another process keeps the lock. */
  change<T>(work: (outbox: Outbox, save: () => Promise<void>) => T | Promise<T>): Promise<T> {
    const { lake, clock } = this.context;
    const deadline = new Deadline(clock, clock.now() + LOCK_WAIT_IN_MS, this.abortSignal);
    return withLock(lake.tables, LOCKS.outbox(this.target.name), { deadline }, async (lock) => {
      const found = await this.peek();
      let saved = JSON.stringify(found);
      const outbox = found ?? (await this.history.restore(clock.now()));
      const save = async (): Promise<void> => {
        if (!lock.held) throw new OutOfTime();
        const text = JSON.stringify(outbox);
        if (text !== saved) await this.file.write(outbox);
        saved = text;
      };
      const result = await work(outbox, save);
      await save();
      return result;
    });
  }

  /** Sends what is owed, in order. After a failure, the rest is left for the next sync or tick. */
  async deliver(): Promise<Delivered> {
    const saved = await this.peek();
    if (!saved || saved.waiting.length + saved.messages.length === 0) return { sent: 0, owed: 0, problems: [] };
    const { clock } = this.context;
    const { gapInMs, mostInWindow } = RATES[this.target.type];
    return this.change(async (outbox, save) => {
      if (outbox.round.startedAt !== this.startedAt) outbox.round = { startedAt: this.startedAt, singles: 0 };
      // No target is left alone for so long, so a clock that was ahead set this.
      if (outbox.quietUntil > clock.now() + LONGEST_QUIET_IN_MS + MINUTE) outbox.quietUntil = 0;
      const mayPost = (): boolean => {
        outbox.postedAt = outbox.postedAt.filter((time) => Math.abs(clock.now() - time) < RATE_WINDOW_IN_MS);
        const isHeldBack = outbox.round.hasFailed || this.abortSignal?.aborted || clock.now() < outbox.quietUntil;
        return !isHeldBack && outbox.postedAt.length < mostInWindow;
      };
      const send = async (message: Message): Promise<PostFailure | undefined> => {
        const pause = Math.min(gapInMs, (outbox.postedAt.at(-1) ?? 0) + gapInMs - clock.now());
        if (pause > 0) await clock.sleep(pause);
        const failure = await post(this.target, message, clock.now());
        outbox.postedAt.push(clock.now());
        return failure;
      };
      const problems = new Set<string>();
      let sent = 0;
      while (mayPost()) {
        compose(outbox);
        const next = nextMessage(outbox);
        if (!next) break;
        await save();
        let failure = await send(next.message);
        // A firewall may take the SQL in an error for an attack, and a summary may be too large.
        if (failure?.isRefusal && next.refusedIn !== undefined) failure = await send(briefly(next.message));
        if (failure) {
          problems.add(`${failure.problem} The message is kept, and is tried again.`);
          if (failure.isRefusal) next.refusedIn = this.startedAt;
          else outbox.round.hasFailed = true;
          outbox.quietUntil = failure.waitInMs && clock.now() + failure.waitInMs;
          continue;
        }
        sent++;
        outbox.messages = outbox.messages.filter((each) => each !== next);
        await this.history.noteSent(clock.now(), next).finally(save);
      }
      return { sent, owed: outbox.waiting.length + outbox.messages.length, problems: [...problems] };
    });
  }
}

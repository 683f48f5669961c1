import { createHash } from "node:crypto";

/** Seeded random numbers (mulberry32): the same labels always give the same sequence. */
export class Random {
  private state: number;

  constructor(...labels: (string | number)[]) {
    this.state = createHash("sha256").update(labels.join("/")).digest().readInt32LE();
  }

  /** From 0 up to 1. */
  next(): number {
    this.state = (this.state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(this.state ^ (this.state >>> 15), 1 | this.state);
    mixed = (mixed + Math.imul(mixed ^ (mixed >>> 7), 61 | mixed)) ^ mixed;
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  }

  /** A whole number from `least` to `most`. */
  between(least: number, most: number): number {
    return Math.floor(least + this.next() * (most - least + 1));
  }

  /** A whole number within a quarter of `typical`. */
  around(typical: number): number {
    return Math.round(typical * (0.75 + (this.next() + this.next()) / 4));
  }

  chance(probability: number): boolean {
    return this.next() < probability;
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.between(0, choices.length - 1)] as T;
  }

  hex(length: number): string {
    let text = "";
    while (text.length < length) text += this.between(0, 0xffffff).toString(16).padStart(6, "0");
    return text.slice(0, length);
  }

  guid(): string {
    return this.hex(32).replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
  }
}

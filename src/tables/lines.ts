const CHUNK_BYTES = 1 << 20;

/** Lines kept as bytes, outside the heap, where they cost the garbage collector nothing. */
export class Lines {
  rows = 0;
  private readonly full: Buffer[] = [];
  private chunk = Buffer.alloc(0);
  private used = 0;

  add(line: string): void {
    const most = line.length * 3 + 1;
    if (this.used + most > this.chunk.length) {
      this.full.push(this.chunk.subarray(0, this.used));
      this.chunk = Buffer.allocUnsafe(Math.max(most, Math.min(CHUNK_BYTES, 4 * this.chunk.length)));
      this.used = 0;
    }
    this.used += this.chunk.write(line, this.used);
    this.chunk[this.used++] = 0x0a;
    this.rows++;
  }

  get chunks(): Buffer[] {
    return [...this.full, this.chunk.subarray(0, this.used)];
  }
}

/** How far one piece of long work has come. `total` can grow as work is discovered. */
export interface ProgressEvent {
  source: string;
  step: string;
  done: number;
  total: number;
}

export type OnProgress = (event: ProgressEvent) => void;

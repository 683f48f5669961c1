import { DAY } from "../base/time.ts";

/** How long Data Factory and Synapse keep run history. */
export const RETENTION = 45 * DAY;

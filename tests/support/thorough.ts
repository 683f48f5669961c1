/** .ci/run sets this. Without it, the slowest random tests try fewer seeds. */
export const IS_THOROUGH = Boolean(process.env.RUNLEDGER_THOROUGH);

/** How many cases a slow property test tries. RUNLEDGER_PROPERTY_RUNS asks for any number. */
export function casesToTry(usually: number, whenThorough: number) {
  return Number(process.env.RUNLEDGER_PROPERTY_RUNS ?? (IS_THOROUGH ? whenThorough : usually));
}

/** .ci/run sets this. Without it, tests with the tag "long" are skipped, and slow random tests try fewer cases. */
export const IS_THOROUGH = Boolean(process.env.RUNLEDGER_THOROUGH);

/** How many cases a slow property test tries. RUNLEDGER_PROPERTY_RUNS asks for any number. */
export function casesToTry(usually: number, whenThorough: number = usually) {
  return Number(process.env.RUNLEDGER_PROPERTY_RUNS ?? (IS_THOROUGH ? whenThorough : usually));
}

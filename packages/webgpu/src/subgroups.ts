// An output runs on any device as it is. Its comments say how to use subgroups, which makes contended sums much faster.

/** Starts a line that is code where the device has subgroups. */
export const WITH_SUBGROUPS = '//subgroups:';

/** From this line to the end is what those lines replace. */
export const WITHOUT_SUBGROUPS = '// Without subgroups, each lane is on its own.';

export const withSubgroups = (code: string): string =>
  (code.split(WITHOUT_SUBGROUPS)[0] ?? code).replaceAll(WITH_SUBGROUPS, '');

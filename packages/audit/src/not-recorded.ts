/** The name of the group of those that have no value. */
export const NOT_RECORDED = '(not recorded)';

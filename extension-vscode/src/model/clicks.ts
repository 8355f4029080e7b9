/** What systems allow between the two clicks of a double click, by default. */
export const DOUBLE_CLICK_MS = 500;

package dev.heapsets;

/** How a set stands against its budget. A capture that cannot tell gives an error, and no verdict. */
public enum Verdict {
    /** Within every limit. */
    PASS,
    /** Over at least one limit. */
    FAIL,
    /** The set has no budget. */
    NONE
}

package dev.heapsets;

/** Whether a set keeps its budget. An inconclusive capture throws an error, and so has no verdict. */
public enum Verdict {
    /** Within every limit. */
    PASS,
    /** Over at least one limit. */
    FAIL,
    /** The set has no budget. */
    NONE
}

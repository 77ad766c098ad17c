package dev.heapsets;

/** The top-level classes of this jar. The agent counts neither their instances nor objects that only they retain. */
final class OwnClasses {
    /** A package pattern would not do, because a user's class may be in the same package. */
    static final String[] NAMES = {
        "dev.heapsets.Checks",
        "dev.heapsets.FieldRule",
        "dev.heapsets.ForkAgent",
        "dev.heapsets.GrowthCheck",
        "dev.heapsets.HeapSet",
        "dev.heapsets.HeapSets",
        "dev.heapsets.Native",
        "dev.heapsets.OwnClasses",
        "dev.heapsets.Request",
        "dev.heapsets.Result",
        "dev.heapsets.RootPath",
        "dev.heapsets.Tally",
        "dev.heapsets.Trend",
        "dev.heapsets.Unsupported",
        "dev.heapsets.Verdict",
        "dev.heapsets.Watch",
        "dev.heapsets.internal.BuildFailure",
        "dev.heapsets.internal.ClassPath",
        "dev.heapsets.internal.Diagnostic",
        "dev.heapsets.internal.Fork",
        "dev.heapsets.internal.ForkArguments",
        "dev.heapsets.internal.Json",
        "dev.heapsets.internal.JsonParser",
        "dev.heapsets.internal.LegacyWarnings",
        "dev.heapsets.internal.Library",
        "dev.heapsets.internal.Response",
        "dev.heapsets.internal.RunCheck",
        "dev.heapsets.internal.Shutdown",
        "dev.heapsets.internal.Syntax",
        "dev.heapsets.junit.Declarations",
        "dev.heapsets.junit.LeakCheck",
        "dev.heapsets.junit.NoLeaks",
    };

    private OwnClasses() {}
}

package dev.heapsets;

/** The top-level classes of this jar. The agent leaves out their instances, and all that only they hold. */
final class OwnClasses {
    /** They are listed one by one, since a user's class may share their package. */
    static final String[] NAMES = {
        "dev.heapsets.FieldRule",
        "dev.heapsets.ForkAgent",
        "dev.heapsets.Growth",
        "dev.heapsets.HeapSet",
        "dev.heapsets.HeapSets",
        "dev.heapsets.Judge",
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

package dev.heapsets;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.heapsets.internal.BuildFailure;
import dev.heapsets.internal.ClassPath;
import dev.heapsets.internal.Fork;
import dev.heapsets.internal.RunCheck;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs the build plugins' check on real responses of the agent. This JVM plays the part of the fork. */
class RunCheckTest {
    static final Ticket LEAKED = new Ticket();

    private final List<String> warnings = new ArrayList<>();

    @TempDir
    Path reports;

    @ParameterizedTest
    @CsvSource({
        "stage, SOLVED, static LEAKED",
        "stag, SOLVED, field \"stag\"",
        "stage, RUNNABLE, constant \"RUNNABLE\"",
        "stage, SOLVD, constant \"SOLVD\"",
        "stage, solved, constant \"solved\"",
    })
    void aLeakOrAMistakeFailsTheBuild(String field, String constant, String explanation) {
        assertFails(set("name='tickets' max-objects='0'", field, constant), explanation);
    }

    @ParameterizedTest
    @ValueSource(strings = {"tickets: old", "tickets too", "tick"})
    void aMistakeInASetWithABudgetFailsWhateverItsName(String name) {
        assertFails(set("name='tickets'", "stage", "FILED")
                + set("name='" + name + "' max-objects='0'", "stage", "SOLVD"), name + ": ");
    }

    @ParameterizedTest
    @ValueSource(strings = {"tickets: old", "tickets too", "tick"})
    void aMistakeInASetWithoutABudgetOnlyWarns(String name) throws IOException, BuildFailure {
        String result = check(set("name='tickets' max-objects='0'", "stage", "FILED")
                + set("name='" + name + "'", "stage", "SOLVD"));
        assertTrue(result.startsWith("No memory budget is broken"), result);
        assertEquals(1, warnings.size(), warnings.toString());
        assertTrue(warnings.get(0).startsWith(name + ": ") && warnings.get(0).contains("SOLVD"), warnings.get(0));
    }

    private void assertFails(String sets, String explanation) {
        String message = assertThrows(BuildFailure.class, () -> check(sets)).getMessage();
        assertTrue(message.contains(explanation), message);
    }

    private String check(String sets) throws IOException, BuildFailure {
        Fork.register(reports).finish(Request.dump().sets("<sets>" + sets + "</sets>").attempt());
        return RunCheck.check(Fork.in(reports), ClassPath.ofThisThread()::lacks, warnings::add);
    }

    private static String set(String attributes, String field, String constant) {
        return "<set " + attributes + "><objects class='" + Ticket.class.getName() + "'><where field='" + field
                + "' equals='" + constant + "'/></objects></set>";
    }

    enum Stage { FILED, SOLVED }

    static final class Ticket {
        final Stage stage = Stage.SOLVED;
    }
}

package example;

import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.function.Executable;

/** Checks what a failure says. */
final class Failures {
    private Failures() {}

    static String fails(Executable assertion, String... parts) {
        return says(assertThrows(AssertionError.class, assertion), parts);
    }

    static void refuses(Executable call, String... parts) {
        says(assertThrows(IllegalArgumentException.class, call), parts);
    }

    static String says(Throwable failure, String... parts) {
        String message = failure.getMessage();
        for (String part : parts) {
            assertTrue(message.contains(part), "no \"" + part + "\" in: " + message);
        }
        return message;
    }
}

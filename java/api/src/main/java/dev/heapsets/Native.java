package dev.heapsets;

import dev.heapsets.internal.Library;
import dev.heapsets.internal.Response;
import dev.heapsets.internal.Skipping;
import java.io.IOException;
import java.lang.ref.Reference;

/**
 * The only native method. The JVM binds it to the agent if that is already loaded. Otherwise this class loads the copy
 * of the library that is in the jar.
 */
final class Native {
    private static final int VERSION = 1;
    /** Within a version, each revision adds keys to the request. */
    private static final int REVISION = 2;
    private static final Reference<?>[] NONE = {};

    private static volatile boolean isCurrent;
    private static boolean linked;
    private static String problem;

    private Native() {}

    /** Links the library on first use. If that is not possible, it fails or skips the test. */
    static synchronized void require() {
        if (!linked && problem == null) {
            // On JDK 8, a thread that is interrupted cannot read files.
            boolean interrupted = Thread.interrupted();
            problem = link();
            linked = problem == null;
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
        if (!linked) {
            throw Skipping.withoutLibrary(problem);
        }
    }

    /** Whether the linked library knows all that this jar can ask. An older one still serves plain assertions. */
    static boolean isCurrent() {
        return isCurrent;
    }

    /** Returns two elements: the response as UTF-8 bytes, and the members or null. */
    static Object[] send(byte[] request, Reference<?>[] subjects, Reference<?>[] released) {
        return call(VERSION, request, subjects, released);
    }

    /** Returns null on success, and otherwise a message that says what went wrong. */
    private static String link() {
        try {
            ping();
            return null;
        } catch (UnsatisfiedLinkError noAgent) {
            return loadOwnCopy();
        }
    }

    private static String loadOwnCopy() {
        if (!Library.isBundled()) {
            return Library.missing() + " Start the JVM with -agentpath and a library built for this platform.";
        }
        try {
            // The library belongs to the class loader of the class that loads it.
            Library.withTemporaryCopy(file -> System.load(file.toString()));
            ping();
            return null;
        } catch (IOException | UnsatisfiedLinkError e) {
            return "heapsets cannot load its library: " + e + ". Set -Djava.io.tmpdir to a writable folder that is "
                    + "not mounted noexec, or start the JVM with -agentpath and the library.";
        } catch (RuntimeException denied) {
            return "heapsets may not load its library: " + denied + ". Start the JVM with "
                    + "--enable-native-access=ALL-UNNAMED, or with -agentpath and the library.";
        }
    }

    private static void ping() {
        Response response = new Response((byte[]) send(new byte[] {'{', '}'}, NONE, NONE)[0], null);
        isCurrent = response.revision() >= REVISION;
    }

    static native Object[] call(int version, byte[] request, Reference<?>[] subjects, Reference<?>[] released);
}

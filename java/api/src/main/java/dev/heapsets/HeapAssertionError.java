package dev.heapsets;

import dev.heapsets.internal.TestFramework;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;

/** A failure of a heapsets check. It takes care that the console of Maven or Gradle shows its message exactly once. */
public final class HeapAssertionError extends AssertionError {
    private static final long serialVersionUID = 1;

    private transient boolean isPrinted;

    /**
     * Makes a failure.
     *
     * @param message what has failed, and why
     */
    public HeapAssertionError(String message) {
        super(message);
    }

    /** Surefire prints the message among its results. So the stack trace that it prints has only the first line. */
    @Override
    public void printStackTrace(PrintWriter writer) {
        boolean isForSurefire = new Throwable().getStackTrace()[1].getClassName().contains(".maven.surefire.");
        if (!isForSurefire || getSuppressed().length > 0 || !getMessage().contains("\n")) {
            super.printStackTrace(writer);
            return;
        }
        writer.println(getClass().getName() + ": " + getMessage().split("\n")[0] + " The results below say more.");
        for (StackTraceElement frame : getStackTrace()) {
            writer.println("\tat " + frame);
        }
    }

    /**
     * Gradle serializes an exception only if it has failed a test, and by default prints nothing but its class. It
     * keeps {@code System.err} from the console too, but not the standard error of the process.
     *
     * @param out the stream
     * @throws IOException if that cannot be written
     */
    private void writeObject(ObjectOutputStream out) throws IOException {
        out.defaultWriteObject();
        boolean isHidden = System.getProperty("org.gradle.test.worker") != null
                && !Boolean.getBoolean("heapsets.gradleShowsMessages");
        if (isHidden && !isPrinted) {
            isPrinted = true;
            String text = "\nheapsets" + place() + ": " + getMessage() + "\n";
            new FileOutputStream(FileDescriptor.err).write(text.getBytes(StandardCharsets.UTF_8));
        }
    }

    /** Names the line of the test that has called an assertion. It is empty if a framework has called the check. */
    private String place() {
        for (StackTraceElement frame : getStackTrace()) {
            if (!frame.getClassName().matches("(dev\\.heapsets|java)\\..*")) {
                return TestFramework.of(frame) == null ? ", in " + frame : "";
            }
        }
        return "";
    }
}

package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Starts a second JVM with the same arguments, which halts. The test runner does not notice that JVM. */
class Halting {
    public static void main(String[] arguments) {
        Runtime.getRuntime().halt(0);
    }

    @Test
    void aSecondForkHalts() throws Exception {
        List<String> command = new ArrayList<>(ManagementFactory.getRuntimeMXBean().getInputArguments());
        command.add(0, System.getProperty("java.home") + "/bin/java");
        command.addAll(Arrays.asList("-cp", System.getProperty("java.class.path"), Halting.class.getName()));
        assertEquals(0, new ProcessBuilder(command).start().waitFor());
    }
}

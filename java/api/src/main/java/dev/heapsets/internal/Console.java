package dev.heapsets.internal;

import java.nio.charset.Charset;

/** Makes the text of a report fit the console of a build. */
public final class Console {
    /** A failure with more lines is shown in brief. */
    private static final int MAX_LINES = 30;
    /** Each symbol of a report, followed by the ASCII text that takes its place. */
    private static final String[] SYMBOLS = {
        "└`-", "…...", "×x", "·*", "→->", "▁_", "▂.", "▃:", "▄-", "▅=", "▆+", "▇*", "█#",
    };

    private Console() {}

    /** Whether a text is short enough to be shown whole. */
    static boolean fits(String text) {
        return text.split("\n").length <= MAX_LINES;
    }

    /** Drops the last paragraphs of a text until it fits. The first two always stay. */
    public static String cut(String text) {
        int secondEnd = text.indexOf("\n\n", text.indexOf("\n\n") + 2);
        String kept = text;
        while (!fits(kept) && secondEnd >= 0 && kept.length() > secondEnd) {
            kept = kept.substring(0, kept.lastIndexOf("\n\n"));
        }
        return kept;
    }

    /** Replaces the symbols with ASCII, unless the console shows UTF-8. */
    public static String printable(String text) {
        // From JDK 19 on, the JVM says which encoding its output has. Before, that is the default one.
        String output = System.getProperty("stdout.encoding", Charset.defaultCharset().name());
        String locale = System.getProperty("sun.jnu.encoding", output);
        if (output.equalsIgnoreCase("UTF-8") && locale.equalsIgnoreCase("UTF-8")) {
            return text;
        }
        String ascii = text;
        for (String symbol : SYMBOLS) {
            ascii = ascii.replace(symbol.substring(0, 1), symbol.substring(1));
        }
        return ascii;
    }
}

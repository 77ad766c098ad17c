package dev.heapsets.internal;

import java.util.Objects;

/** Escapes the user's text for agent options and set files. */
public final class Syntax {
    private static final char BYTE_ORDER_MARK = 0xFEFF;

    private Syntax() {}

    /** One item of an option string. */
    public static String option(String key, String value) {
        return key + "=" + Objects.requireNonNull(value, key).replace("\\", "\\\\").replace(",", "\\,");
    }

    /** An XML attribute, with the space before it. */
    public static String attribute(String name, String value) {
        String escaped = Objects.requireNonNull(value, name).replace("&", "&amp;").replace("<", "&lt;");
        return " " + name + "=\"" + escaped.replace("\"", "&quot;") + "\"";
    }

    /** A set file that gives an expression a name. */
    public static String set(String name, String expression) {
        return "<set" + attribute("name", name) + ">" + expression + "</set>";
    }

    /** Whether {@code source} is XML, and not the name of a file or a predefined set. */
    public static boolean isXml(String source) {
        return source.replace(BYTE_ORDER_MARK, ' ').trim().startsWith("<");
    }
}

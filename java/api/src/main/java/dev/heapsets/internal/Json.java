package dev.heapsets.internal;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/** A JSON value. The jar has its own JSON code, so that it adds no dependency to the test class path. */
public final class Json {
    private final Object value;

    private Json(Object value) {
        this.value = value;
    }

    /** Throws {@link IllegalArgumentException} if the text is not JSON. */
    public static Json parse(String text) {
        return new Json(JsonParser.parse(text));
    }

    /** Writes maps, collections, strings, whole numbers and booleans as JSON. */
    public static String write(Object value) {
        StringBuilder out = new StringBuilder();
        write(value, out);
        return out.toString();
    }

    /** Returns a member of an object. An absent member acts as a null that has no members and no items. */
    public Json get(String key) {
        return new Json(value == null ? null : ((Map<?, ?>) value).get(key));
    }

    /** Whether the value is null or absent. */
    public boolean isNull() {
        return value == null;
    }

    /** The items of an array. */
    public List<Json> items() {
        List<Json> items = new ArrayList<>();
        if (value != null) {
            for (Object item : (List<?>) value) {
                items.add(new Json(item));
            }
        }
        return items;
    }

    /** The items of an array of strings. */
    public List<String> texts() {
        List<String> texts = new ArrayList<>();
        for (Json item : items()) {
            texts.add(item.text());
        }
        return texts;
    }

    /** A string, or null. */
    public String text() {
        return (String) value;
    }

    /** A whole number. */
    public long number() {
        return ((Number) value).longValue();
    }

    private static void write(Object value, StringBuilder out) {
        String separator = "";
        if (value instanceof Map) {
            out.append('{');
            for (Map.Entry<?, ?> member : ((Map<?, ?>) value).entrySet()) {
                write(member.getKey(), out.append(separator));
                write(member.getValue(), out.append(':'));
                separator = ",";
            }
            out.append('}');
        } else if (value instanceof Collection) {
            out.append('[');
            for (Object item : (Collection<?>) value) {
                write(item, out.append(separator));
                separator = ",";
            }
            out.append(']');
        } else if (value instanceof String) {
            quote((String) value, out);
        } else {
            out.append(value);
        }
    }

    private static void quote(String text, StringBuilder out) {
        out.append('"');
        for (char c : text.toCharArray()) {
            if (c < ' ' || c == '"' || c == '\\') {
                out.append("\\u00").append(Character.forDigit(c / 16, 16)).append(Character.forDigit(c % 16, 16));
            } else {
                out.append(c);
            }
        }
        out.append('"');
    }
}

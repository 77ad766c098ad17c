package dev.heapsets.internal;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Reads what the agent writes, into maps, lists, strings, numbers and booleans. */
final class JsonParser {
    private static final String ESCAPES = "\"\\/bfnrt";
    private static final String ESCAPED = "\"\\/\b\f\n\r\t";

    private final String text;
    private int at;

    private JsonParser(String text) {
        this.text = text;
    }

    static Object parse(String text) {
        JsonParser parser = new JsonParser(text);
        try {
            Object value = parser.value();
            if (text.substring(parser.at).trim().isEmpty()) {
                return value;
            }
            throw parser.mistake(null);
        } catch (IndexOutOfBoundsException | NumberFormatException e) {
            throw parser.mistake(e);
        }
    }

    private Object value() {
        if (take('{')) {
            Map<String, Object> members = new HashMap<>();
            while (hasNext('}', members.isEmpty())) {
                expect('"');
                String key = string();
                expect(':');
                members.put(key, value());
            }
            return members;
        }
        if (take('[')) {
            List<Object> items = new ArrayList<>();
            while (hasNext(']', items.isEmpty())) {
                items.add(value());
            }
            return items;
        }
        return take('"') ? string() : word();
    }

    private boolean hasNext(char end, boolean first) {
        if (take(end)) {
            return false;
        }
        if (!first) {
            expect(',');
        }
        return true;
    }

    private String string() {
        StringBuilder string = new StringBuilder();
        for (char c = text.charAt(at++); c != '"'; c = text.charAt(at++)) {
            if (c != '\\') {
                string.append(c);
            } else if (text.charAt(at++) == 'u') {
                at += 4;
                string.append((char) Integer.parseInt(text.substring(at - 4, at), 16));
            } else {
                string.append(ESCAPED.charAt(ESCAPES.indexOf(text.charAt(at - 1))));
            }
        }
        return string.toString();
    }

    private Object word() {
        int start = at;
        while (at < text.length() && text.charAt(at) > ' ' && ",]}".indexOf(text.charAt(at)) < 0) {
            at++;
        }
        String word = text.substring(start, at);
        if (word.equals("null")) {
            return null;
        }
        if (word.equals("true") || word.equals("false")) {
            return Boolean.valueOf(word);
        }
        // A double is exact up to 2^53, which is more than any count or size in a heap.
        return Double.valueOf(word);
    }

    private boolean take(char wanted) {
        while (text.charAt(at) <= ' ') {
            at++;
        }
        if (text.charAt(at) != wanted) {
            return false;
        }
        at++;
        return true;
    }

    private void expect(char wanted) {
        if (!take(wanted)) {
            throw mistake(null);
        }
    }

    private IllegalArgumentException mistake(Exception cause) {
        return new IllegalArgumentException("bad JSON at offset " + at, cause);
    }
}

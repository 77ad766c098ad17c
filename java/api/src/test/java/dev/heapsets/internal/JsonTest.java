package dev.heapsets.internal;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.Arrays;
import java.util.Collections;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JsonTest {
    @Test
    void readsEverySortOfValue() {
        Json json = Json.parse(" {\"a\": [1099511627776, -2.5e3, true, null, {}], \"b\" : \"\\u00e9\\n\\/\\\\\"}\n");
        assertEquals(1L << 40, json.get("a").items().get(0).number());
        assertEquals(-2500, json.get("a").items().get(1).number());
        assertEquals("é\n/\\", json.get("b").text());
        assertNull(json.get("c").get("d").text());
    }

    @Test
    void textSurvivesARoundTrip() {
        String text = "\"\\\0\n\t é 𝄞";
        String written = Json.write(Collections.singletonMap(text, Arrays.asList(text, "")));
        assertEquals(Arrays.asList(text, ""), Json.parse(written).get(text).texts());
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "{", "[1,]", "[1 2]", "{a:1}", "\"\\x\"", "\"\\u12", "{}{}", "nope"})
    void refusesTheRest(String text) {
        assertThrows(IllegalArgumentException.class, () -> Json.parse(text));
    }
}

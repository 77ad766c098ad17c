package dev.heapsets.internal;

import static java.util.Arrays.asList;
import static java.util.Collections.emptyList;
import static java.util.Collections.singleton;
import static java.util.Collections.singletonList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.heapsets.internal.Diagnostic.Code;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Reads both forms of response: with typed diagnostics, and with only the warnings of an older library. */
class ResponseTest {
    private static final List<Map<String, Object>> DOORS = singletonList(set("doors", "pass"));

    @ParameterizedTest
    @CsvSource(delimiter = '|', value = {
        "UNMATCHED_CLASS      | a.Dor  |        | no loaded class matches \"a.Dor\"",
        "UNMATCHED_CLASS      | a.Dor  | a.Door | no loaded class matches \"a.Dor\"; did you mean \"a.Door\"?",
        "UNMATCHED_CLASS      | a\"b   |        | no loaded class matches \"a\"b\"",
        "UNMATCHED_FIELD      | stat   | state  | a.Door has no instance field \"stat\"; did you mean \"state\"?",
        "UNMATCHED_FIELD      | knob   |        | \"a.*\" has no reference field \"knob\"",
        "UNMATCHED_CONSTANT   | NEW    |        | a.State has no constant \"NEW\"",
        "UNMATCHED_CONSTANT   | CLOSD  |        | no loaded enum has a constant \"CLOSD\"",
        "UNMATCHED_GENERATION | *vist  |        | no generation matches \"*vist\"; the newest is \"#2: visit\"",
        "WRONG_VALUE_TYPE     | width  |        | \"width\" is a primitive; compare it with a number, true or false",
        "WRONG_VALUE_TYPE     | id     |        | \"id\" holds a reference; for a boxed or atomic value write \"id.v\"",
        "OTHER                |        |        | the allowed field a.Door.knob leads only to objects that it rejects",
    })
    void anOlderLibrarysWarningGetsItsCode(Code code, String subject, String suggestion, String message) {
        Response response = legacy(DOORS, "doors: " + message);
        Diagnostic diagnostic = response.warnings().get(0);
        assertEquals(asList(code, "doors", message, subject, suggestion), asList(diagnostic.code(), diagnostic.set(),
                diagnostic.message(), diagnostic.subject(), diagnostic.suggestion()));
        assertEquals(code != Code.UNMATCHED_CLASS && code != Code.OTHER, response.mistakes().contains(diagnostic));
    }

    @Test
    void anOlderLibrarysWarningAboutTheCaptureHasNoSet() {
        Diagnostic diagnostic = legacy(DOORS, "the paths are left out: no memory").warnings().get(0);
        assertNull(diagnostic.set());
        assertEquals(Code.OTHER, diagnostic.code());
        assertEquals("the paths are left out: no memory", diagnostic.toString());
    }

    @ParameterizedTest
    @ValueSource(strings = {"a", "a: b", "a: b: c", "ab"})
    void aDiagnosticBelongsToOneSetOnly(String name) {
        List<Map<String, Object>> sets =
                asList(set("a: b", "none"), set("a", "pass"), set("a: b: c", "none"), set("ab", "none"));
        String message = "no loaded enum has a constant \"X\"";
        for (Response response : asList(legacy(sets, name + ": " + message),
                typed(sets, diagnostic("unmatched-constant", "warning", name, message)))) {
            Diagnostic mistake = response.mistakes().get(0);
            assertEquals(name, mistake.set());
            assertEquals(name.equals("a"), response.isAboutSetWithBudget(mistake));
        }
    }

    @ParameterizedTest
    @CsvSource({
        "unmatched-field, true",
        "unmatched-constant, true",
        "unmatched-generation, true",
        "wrong-value-type, true",
        "unmatched-class, false",
        "unused-ignore, false",
        "field-leads-nowhere, false",
        "garbage-unseen, false",
        "from-a-later-release, false",
    })
    void theCodeDecidesAndNotTheWords(String code, boolean isMistake) {
        for (String message : asList("other words", "a.Door has no instance field \"stat\"")) {
            for (String severity : asList("warning", "error")) {
                Response response = typed(DOORS, diagnostic(code, severity, "doors", message));
                assertEquals(isMistake ? 1 : 0, response.mistakes().size());
                assertEquals("[doors: " + message + "]", response.warnings().toString());
            }
        }
    }

    @Test
    void anEmptyListOfDiagnosticsIsNotAnOlderLibrary() {
        List<String> warnings = singletonList("doors: no loaded enum has a constant \"X\"");
        Response response = response(object("sets", DOORS, "warnings", warnings, "diagnostics", emptyList()), DOORS);
        assertEquals(emptyList(), response.mistakes());
        assertEquals(warnings, response.warningTexts());
    }

    @Test
    void unmatchedClassesComeFromSetsWithABudgetIfThereAreAny() {
        Map<String, Object> unmatched = diagnostic("unmatched-class", "warning", "doors", "other words");
        unmatched.putAll(object("subject", "a.Dor", "suggestion", "a.Door"));
        assertEquals("a.Door", typed(DOORS, unmatched).unmatchedClasses().get("a.Dor").suggestion());

        Map<String, Object> noBudget = set("doors", "none");
        assertEquals(singleton("a.Dor"), typed(singletonList(noBudget), unmatched).unmatchedClasses().keySet());
        assertTrue(typed(asList(noBudget, set("locks", "pass")), unmatched).unmatchedClasses().isEmpty());
    }

    @Test
    void aNoteIsNoWarning() {
        Map<String, Object> fallback = object("code", "walker-fallback", "severity", "note", "message", "words");
        assertEquals(emptyList(), typed(DOORS, fallback).warnings());
        fallback.put("severity", "from-a-later-release");
        assertEquals("[words]", typed(DOORS, fallback).warnings().toString());
    }

    @Test
    void aFailureShowsItsSetsWarningsButDoesNotRepeatItsReason() {
        Map<String, Object> doors = set("doors", "inconclusive");
        doors.put("reason", "the reason");
        List<Map<String, Object>> sets = asList(doors, set("locks", "pass"));
        Response response = response(object("sets", sets, "diagnostics", asList(
                diagnostic("untracked-class", "error", "doors", "the reason"),
                diagnostic("unused-ignore", "warning", "doors", "about doors"),
                diagnostic("unused-ignore", "warning", "locks", "about locks"))), sets);
        assertEquals("text of doors\n\nWarning: doors: about doors", response.failures());
        assertFalse(response.warnings().toString().contains("the reason"));
    }

    private static Response legacy(List<Map<String, Object>> sets, String warning) {
        return response(object("sets", sets, "warnings", singletonList(warning)), sets);
    }

    private static Response typed(List<Map<String, Object>> sets, Map<String, Object> diagnostic) {
        return response(object("sets", sets, "diagnostics", singletonList(diagnostic)), sets);
    }

    private static Response response(Map<String, Object> report, List<Map<String, Object>> sets) {
        List<String> texts = sets.stream().map(set -> "text of " + set.get("name")).collect(Collectors.toList());
        String json = Json.write(object("status", 0, "report", report, "texts", texts));
        return new Response(json.getBytes(StandardCharsets.UTF_8), null);
    }

    private static Map<String, Object> set(String name, String verdict) {
        return object("name", name, "verdict", verdict);
    }

    private static Map<String, Object> diagnostic(String code, String severity, String set, String message) {
        return object("code", code, "severity", severity, "set", set, "message", message);
    }

    private static Map<String, Object> object(Object... keysAndValues) {
        Map<String, Object> object = new HashMap<>();
        for (int index = 0; index < keysAndValues.length; index += 2) {
            object.put((String) keysAndValues[index], keysAndValues[index + 1]);
        }
        return object;
    }
}

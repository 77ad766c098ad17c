package dev.heapsets.internal;

import java.util.LinkedHashMap;
import java.util.Map;

/** Recognises the local variables of tests that run in parallel with the one that fails. */
public final class Neighbours {
    private Neighbours() {}

    /** Returns a line for each such thread on the paths of a response, or an empty text. */
    public static String notes(Response response) {
        Map<String, String> methodsByThread = new LinkedHashMap<>();
        for (Json set : response.sets()) {
            for (Json path : set.get("paths").items()) {
                for (Json step : path.get("steps").items()) {
                    if (step.get("kind").text().equals("local") && path.get("ignored_by").isNull()) {
                        methodsByThread.putIfAbsent(path.get("root").get("thread").text(), step.get("method").text());
                    }
                }
            }
        }
        if (methodsByThread.isEmpty() || !TestFramework.isInTest(new Throwable().getStackTrace())) {
            return "";
        }
        StringBuilder notes = new StringBuilder();
        Thread.getAllStackTraces().forEach((thread, stack) -> {
            String method = methodsByThread.get(thread.getName());
            if (method != null && thread != Thread.currentThread() && TestFramework.isInTest(stack)) {
                notes.append("\nThe local variable in ").append(method).append(" belongs to another test, which runs")
                        .append(" in parallel on the thread \"").append(thread.getName())
                        .append("\". It may be no leak. Run this test alone, as with JUnit's @Isolated.");
            }
        });
        return notes.toString();
    }
}

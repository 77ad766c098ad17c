package dev.heapsets;

import dev.heapsets.internal.ClassPathFile;
import dev.heapsets.internal.Failure;
import dev.heapsets.internal.Json;
import dev.heapsets.internal.KnownLeaks;
import dev.heapsets.internal.Response;
import dev.heapsets.internal.Syntax;
import java.lang.ref.Reference;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * One call to the agent. Everything that the call needs is kept in fields. The agent ignores references from instances
 * of this jar's classes, but a local variable would count as a GC root.
 */
final class Request {
    private static final long FIRST_PAUSE_MILLIS = 10;
    private static volatile Object sink;

    private final Map<String, Object> body = new LinkedHashMap<>();
    private final List<String> options = new ArrayList<>();
    private final List<Object> sets = new ArrayList<>();
    private final List<Object> setFiles = new ArrayList<>();
    private Reference<?>[] subjects = {};
    private Reference<?>[] released = {};

    static Request dump() {
        return new Request().command("dump");
    }

    /**
     * Returns the id of a new timeline, which is a sequence of generations separate from the JVM's own. The id is
     * random and not a counter, because other class loaders may have copies of this class. It is never 0, which means
     * the JVM's own timeline.
     */
    static long newTimeline() {
        return new Random().nextLong() >>> 1 | 1;
    }

    /** Keeps an object in the caller's frame until this call. Java 8 has no {@code reachabilityFence}. */
    static void keepAlive(Object object) {
        sink = object;
        sink = null;
    }

    /** Whether the user wants allocation sites from every check. */
    static boolean alwaysWantsAllocations() {
        return Boolean.getBoolean("heapsets.allocations");
    }

    Request command(String name) {
        options.add(name);
        return this;
    }

    Request option(String key, String value) {
        options.add(Syntax.option(key, value));
        return this;
    }

    /** Takes XML, or the name of a file or a predefined set. */
    Request sets(String source) {
        if (Objects.requireNonNull(source, "the set is null").startsWith(ClassPathFile.PREFIX)) {
            setFiles.add(ClassPathFile.named(source));
            return with("set_files", setFiles);
        }
        if (!Syntax.isXml(source)) {
            return option("sets", source);
        }
        return xml(sets.isEmpty() ? "set" : "set " + (sets.size() + 1), source);
    }

    Request sets(Path file) {
        return option("sets", file.toFile().getAbsolutePath());
    }

    Request sets(HeapSet set) {
        return xml(set.name(), set.toString());
    }

    Request xml(String name, String xml) {
        Map<String, Object> set = new LinkedHashMap<>();
        set.put("name", name);
        set.put("xml", xml);
        sets.add(set);
        return this;
    }

    /** Intersects every set of the request with {@code set}. */
    Request within(HeapSet set) {
        return with("within", set.toString());
    }

    /** Replaces the budget of every set. */
    Request budget(String limit, long allowed) {
        if (allowed < 0) {
            throw new IllegalArgumentException("a budget cannot be negative: " + allowed);
        }
        return with("budget", Collections.singletonMap(limit, allowed));
    }

    Request timeline(long timeline) {
        return with("timeline", timeline);
    }

    /** Keeps the sets that the agent was started with, beside those of this request. */
    Request addingSets() {
        return with("adds_sets", true);
    }

    /** Makes it one capture of a growth check, after so many runs of the scenario. */
    Request round(long runs, long maxRuns) {
        Map<String, Object> round = new LinkedHashMap<>();
        round.put("runs", runs);
        round.put("max_runs", maxRuns);
        round.put("max_heap", Runtime.getRuntime().maxMemory());
        return with("round", round);
    }

    Request withMembers() {
        return with("members", true);
    }

    /**
     * Has the agent record where the tracked objects of the timeline are made, if {@code wanted} or the system property
     * says so.
     */
    Request allocations(boolean wanted) {
        return wanted || alwaysWantsAllocations() ? with("allocations", true) : this;
    }

    Request afterCollection() {
        return with("collect", true);
    }

    /** Adds a set whose members are the objects that these references refer to. It comes first in the report. */
    Request subjects(Reference<?>... references) {
        for (Reference<?> reference : references) {
            Objects.requireNonNull(reference, "the reference is null");
        }
        subjects = references;
        return this;
    }

    /**
     * Tells the agent to ignore some references to these objects: those from the classes that match {@code holders},
     * and those from this jar's stack frames.
     */
    Request released(Collection<? extends Reference<?>> references, Collection<String> holders) {
        released = references.toArray(released);
        List<String> releasers = new ArrayList<>(holders);
        releasers.addAll(Arrays.asList(OwnClasses.NAMES));
        return with("releasers", releasers);
    }

    /** Sends the request, and throws unless the agent has carried out all of it. */
    Response send() {
        return requireDone(attempt());
    }

    /** Throws unless the agent has carried out all of a request. */
    static Response requireDone(Response response) {
        if (response.isRefused()) {
            throw new IllegalArgumentException(response.messages() + (Native.isCurrent() ? ""
                    : "\nThe JVM has the library of an older release than the jar, which may be the cause."));
        }
        if (!response.isDone()) {
            throw Failure.of("heapsets cannot tell: " + response.messages());
        }
        return response;
    }

    /**
     * Like {@link #attempt()}. But while a set fails for objects that the JVM may let go by itself, it runs a
     * collection and asks again, for as long as the agent advises.
     */
    Response attemptUntilSettled() {
        Response response = attempt();
        long start = System.nanoTime();
        long pause = 0;
        while (TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start) < response.waitMillis()) {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(pause));
            pause = Math.max(FIRST_PAUSE_MILLIS, 2 * pause);
            response = afterCollection().with("without_unnamed_locals", true).attempt();
            if (pause == FIRST_PAUSE_MILLIS) {
                // On a large heap one capture outlasts the whole wait, and a cleaner needs a second look.
                start = System.nanoTime();
            }
        }
        return response;
    }

    /** Sends the request, and returns the response even if it reports a failure. */
    Response attempt() {
        Native.require();
        // Requests run one at a time. Otherwise a capture would count the response on another thread's stack.
        synchronized (Request.class) {
            Object[] answer = Native.send(encode(), subjects, released);
            return new Response((byte[]) answer[0], (Object[]) answer[1]);
        }
    }

    private Request with(String key, Object value) {
        body.put(key, value);
        return this;
    }

    private byte[] encode() {
        with("options", String.join(",", options)).with("sets", sets).with("own", Arrays.asList(OwnClasses.NAMES));
        if (Native.isCurrent()) {
            with("known_leaks", KnownLeaks.files());
        }
        return Json.write(body).getBytes(StandardCharsets.UTF_8);
    }
}

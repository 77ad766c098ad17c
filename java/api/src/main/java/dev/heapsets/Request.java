package dev.heapsets;

import dev.heapsets.internal.Json;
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

/**
 * One call to the agent. A stack frame holds what it refers to, and an instance of this jar's classes does not, so
 * all that a call needs stays in fields.
 */
final class Request {
    private static volatile Object sink;

    private final Map<String, Object> body = new LinkedHashMap<>();
    private final List<String> options = new ArrayList<>();
    private final List<Object> sets = new ArrayList<>();
    private Reference<?>[] subjects = {};
    private Reference<?>[] released = {};

    static Request dump() {
        return new Request().command("dump");
    }

    /** The number of a private sequence of generations. Copies of this class in other loaders also draw them. */
    static long newTimeline() {
        return new Random().nextLong() >>> 1 | 1;
    }

    /** Keeps an object in the caller's frame until this call. Java 8 has no {@code reachabilityFence}. */
    static void keepAlive(Object object) {
        sink = object;
        sink = null;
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
        if (!Syntax.isXml(Objects.requireNonNull(source, "the set is null"))) {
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

    /** Narrows every set. */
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

    Request withMembers() {
        return with("members", true);
    }

    Request afterCollection() {
        return with("collect", true);
    }

    /** Asks for a first set, of these referents. */
    Request subjects(Reference<?>... references) {
        for (Reference<?> reference : references) {
            Objects.requireNonNull(reference, "the reference is null");
        }
        subjects = references;
        return this;
    }

    /** Cuts the hold of {@code holders}, and of this jar's stack frames, on these referents. */
    Request released(Collection<? extends Reference<?>> references, Collection<String> holders) {
        released = references.toArray(released);
        List<String> releasers = new ArrayList<>(holders);
        releasers.addAll(Arrays.asList(OwnClasses.NAMES));
        return with("releasers", releasers);
    }

    /** Throws unless the agent has done all of it. */
    Response send() {
        Response response = attempt();
        if (response.isRefused()) {
            throw new IllegalArgumentException(response.messages());
        }
        if (!response.isDone()) {
            throw new AssertionError("heapsets cannot tell: " + response.messages());
        }
        return response;
    }

    Response attempt() {
        Native.require();
        // One at a time, or a capture would find another thread's answer on that thread's stack.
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
        return Json.write(body).getBytes(StandardCharsets.UTF_8);
    }
}

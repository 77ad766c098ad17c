package example;

import static dev.heapsets.HeapSet.exactly;
import static dev.heapsets.HeapSet.generation;
import static dev.heapsets.HeapSet.not;
import static dev.heapsets.HeapSet.objects;
import static dev.heapsets.HeapSet.pendingFinalization;
import static dev.heapsets.HeapSet.roots;
import static dev.heapsets.HeapSet.strongReachable;
import static dev.heapsets.HeapSet.unreachable;
import static dev.heapsets.HeapSet.weakSoftReachable;
import static dev.heapsets.HeapSets.advanceGeneration;
import static dev.heapsets.HeapSets.assertEmpty;
import static dev.heapsets.HeapSets.evaluate;
import static dev.heapsets.HeapSets.evaluateAll;
import static dev.heapsets.HeapSets.evaluateWithMembers;
import static dev.heapsets.HeapSets.resetGenerations;
import static dev.heapsets.HeapSets.retainedBytes;
import static example.Failures.fails;
import static example.Failures.refuses;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.heapsets.FieldRule;
import dev.heapsets.HeapSet;
import dev.heapsets.Result;
import dev.heapsets.RootPath;
import dev.heapsets.Verdict;
import java.io.IOException;
import java.lang.ref.SoftReference;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EvaluationTest {
    private static final int MIB = 1 << 20;
    private static final HeapSet SESSIONS = objects(Session.class).and(strongReachable());

    @AfterEach
    void forget() {
        Session.REGISTRY.clear();
        resetGenerations();
    }

    @Test
    void aResultHasFiguresClassesAndPaths() {
        Session.leak(1000);
        Session.leak(1000);
        Result result = evaluate(SESSIONS);
        assertEquals(2, result.objects());
        assertEquals(2 * retainedBytes(new Session()), result.bytes());
        assertEquals(result.bytes() + 2 * retainedBytes(new byte[1000]), result.retainedBytes());
        assertEquals("{example.Session=2 objects, " + result.bytes() + " B}", result.classes().toString());
        assertEquals(Verdict.NONE, result.verdict());
        RootPath path = result.paths().get(0);
        assertEquals(2, path.objects());
        assertTrue(path.toString().contains("example.Session.REGISTRY -> "), path.toString());
        assertTrue(result.toString().contains(path.signature()), result.toString());
        assertThrows(IllegalStateException.class, result::members);
    }

    @Test
    void membersAreTheObjectsThemselvesAndHoldNothing() {
        Session.leak(0);
        Session.leak(0);
        List<Object> members = evaluateWithMembers(SESSIONS).members();
        assertEquals(new HashSet<>(Session.REGISTRY), new HashSet<>(members));
        Session.REGISTRY.clear();
        assertEmpty(SESSIONS);
        assertEquals(2, members.size());
    }

    @Test
    void setsComeFromXmlFilesAndNames(@TempDir Path folder) throws IOException {
        Session.leak(0);
        String xml = "<sets><set name='é \"a\"' max-objects='0'>" + SESSIONS + "</set></sets>";
        // On Windows, the backslash ends the name of a folder.
        Files.createDirectory(folder.resolve("a b,c=d"));
        Path file = Files.write(folder.resolve("a b,c=d\\e.xml"), xml.getBytes(StandardCharsets.UTF_8));
        for (Result result : Arrays.asList(evaluate("\n " + xml), evaluate(file), evaluate(file.toString()))) {
            assertEquals("é \"a\" 1 FAIL", result.name() + " " + result.objects() + " " + result.verdict());
        }
        assertEquals(Verdict.PASS, evaluate("lostui").verdict());

        String two = "<sets><set name='b'>" + SESSIONS + "</set><set name='a'><roots/></set></sets>";
        Map<String, Result> all = evaluateAll(two);
        assertEquals(Arrays.asList("b", "a"), new ArrayList<>(all.keySet()));
        assertEquals(1, all.get("b").objects());
        refuses(() -> evaluate(two), "evaluateAll");
    }

    @Test
    void mistakesAreNamed() {
        refuses(() -> evaluate("<objcts class='a'/>"), "did you mean `objects`");
        refuses(() -> evaluate("missing.xml"), "cannot read the set file", "missing.xml");
        refuses(() -> advanceGeneration(""), "empty");
        refuses(() -> objects(int.class), "int");
        assertTrue(evaluate(objects("a\"/><roots/>&")).warnings().get(0).contains("a\"/><roots/>&"));
    }

    @Test
    void theBuilderCoversTheLanguage() {
        leakAFamily();
        HeapSet all = objects(Session.class);
        HeapSet admins = objects("example.Session.Admin");
        assertEquals(2, evaluate(SESSIONS).objects());
        assertEquals(1, evaluate(exactly(Session.class).and(strongReachable())).objects());
        assertEquals(1, evaluate(SESSIONS.minus(admins)).objects());
        assertEquals(2, evaluate(not(not(SESSIONS)).or(admins.and(pendingFinalization()))).objects());
        assertEquals(0, evaluate(all.and(roots())).objects());
        assertEquals(1, evaluate(objects(Softly.class).and(weakSoftReachable())).objects());
        assertEquals(0, evaluate(SESSIONS.and(unreachable())).objects());

        HeapSet admin = HeapSet.xml(admins.toString()).and(strongReachable());
        assertEquals(3, evaluate(admin.retained()).objects());
        assertEquals(3, evaluate(admin.reachable()).objects());
        assertEquals(2, evaluate(admin.reachableThrough(all, FieldRule.in(Session.class).allow("payload"))).objects());
        assertEquals(1, evaluate(admin.reachable(FieldRule.in("example.*").forbid("payload"))).objects());

        HeapSet chain = SESSIONS;
        for (int link = 0; link < 500; link++) {
            chain = chain.and(all);
        }
        assertEquals(2, evaluate(chain).objects());
    }

    @Test
    void finishedTestsThatARunnerKeepsHaveAGenerationEach() {
        for (String test : new String[] {"first, a=b", "second", "third"}) {
            advanceGeneration(test, "example.*");
            Session.leak(MIB);
        }
        Result kept = evaluate(SESSIONS.and(generation("*")));
        assertEquals(3, kept.objects());
        assertTrue(kept.retainedBytes() > 3 * MIB && kept.retainedBytes() < 3 * MIB + 200, kept.toString());
        assertEquals("[#2: first, a=b, #3: second, #4: third]", kept.generations().keySet().toString());
        kept.generations().values().forEach(tally -> assertEquals(1, tally.objects()));
    }

    @Test
    void whatCannotBeToldNeverPasses() {
        advanceGeneration("next", "example.*");
        HeapSet untracked = objects(String.class).and(generation("#1*"));
        fails(() -> evaluate(untracked), "java.lang.String, which is not tracked");
        fails(() -> assertEmpty(untracked), "Inconclusive");
    }

    @Test
    void theApiLeavesNothingOfItsOwn() {
        HeapSet made = generation("*next").and(strongReachable());
        Result earlier = evaluateWithMembers(objects(Thread.class));
        advanceGeneration("next");
        Result later = evaluate(objects(Thread.class));
        assertEquals(earlier.name(), later.name());
        assertEmpty(made.and(exactly("dev.heapsets.*").or(objects(Map.class))));
    }

    private static void leakAFamily() {
        Session admin = new Session.Admin();
        Session user = new Session();
        admin.payload = user;
        user.payload = new int[1];
        Session.leak(admin);
        Session.leak(new SoftReference<>(new Softly()));
    }

    private static final class Softly {}
}

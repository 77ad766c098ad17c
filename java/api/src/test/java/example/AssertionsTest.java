package example;

import static dev.heapsets.HeapSet.objects;
import static dev.heapsets.HeapSets.assertAllCollectable;
import static dev.heapsets.HeapSets.assertBytesAtMost;
import static dev.heapsets.HeapSets.assertCollectable;
import static dev.heapsets.HeapSets.assertEmpty;
import static dev.heapsets.HeapSets.assertObjectsAtMost;
import static dev.heapsets.HeapSets.assertRetainedBytesAtMost;
import static dev.heapsets.HeapSets.assertWithinBudgets;
import static dev.heapsets.HeapSets.retainedBytes;
import static example.Failures.fails;
import static example.Failures.refuses;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.heapsets.FieldRule;
import dev.heapsets.HeapSet;
import dev.heapsets.Watch;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.Collections;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class AssertionsTest {
    private static final HeapSet SESSIONS = objects(Session.class);

    @AfterEach
    void forget() {
        Session.REGISTRY.clear();
    }

    @Test
    void collectableAgreesWithTheCollector() {
        WeakReference<Session> session = Session.leak(10);
        fails(() -> assertCollectable(session), "cannot be collected", "class example.Session", "static REGISTRY");
        System.gc();
        assertNotNull(session.get());

        Session.REGISTRY.clear();
        assertCollectable(session);
        System.gc();
        assertNull(session.get());
        assertCollectable(session);
    }

    @Test
    void aSoftlyHeldObjectIsCollectable() {
        WeakReference<Session> session = Session.leak(10);
        Session.REGISTRY.replaceAll(SoftReference::new);
        assertCollectable(session);
        assertEmpty(SESSIONS);
        fails(() -> assertEmpty(SESSIONS.and(HeapSet.weakSoftReachable())), "SoftReference");
    }

    @Test
    void aVariableOfTheTestCounts() {
        Session session = new Session();
        fails(() -> assertCollectable(new WeakReference<>(session)), "thread \"");
        assertNull(session.payload);
    }

    @Test
    void oneKeptObjectAmongManyFails() {
        WeakReference<Session> dropped = Session.leak(0);
        Session.REGISTRY.clear();
        assertAllCollectable(Collections.singleton(dropped));
        WeakReference<Session> kept = Session.leak(0);
        fails(() -> assertAllCollectable(Arrays.asList(dropped, kept)), "found 1)");
        refuses(() -> assertAllCollectable(Collections.emptyList()), "no reference");
        assertThrows(NullPointerException.class, () -> assertCollectable(null));
    }

    @Test
    void budgetsAreExact() {
        Session.leak(1000);
        Session.leak(1000);
        long bytes = 2 * retainedBytes(new Session());
        long retained = bytes + 2 * retainedBytes(new byte[1000]);
        String xml = SESSIONS.toString();

        assertObjectsAtMost(2, SESSIONS);
        assertBytesAtMost(bytes, SESSIONS);
        assertRetainedBytesAtMost(retained, SESSIONS);
        fails(() -> assertObjectsAtMost(1, SESSIONS), "max-objects 1, found 2", "static REGISTRY");
        fails(() -> assertBytesAtMost(bytes - 1, SESSIONS), "max-bytes");
        fails(() -> assertRetainedBytesAtMost(retained - 1, SESSIONS), "max-retained-bytes");

        assertObjectsAtMost(2, xml);
        assertBytesAtMost(bytes, xml);
        assertRetainedBytesAtMost(retained, xml);
        fails(() -> assertObjectsAtMost(1, xml), "max-objects");
        fails(() -> assertBytesAtMost(bytes - 1, xml), "max-bytes");
        fails(() -> assertRetainedBytesAtMost(retained - 1, xml), "max-retained-bytes");
        refuses(() -> assertObjectsAtMost(-1, xml), "negative");
    }

    @Test
    void declaredBudgetsShowOnlyTheBrokenOnes() {
        Session.leak(0);
        String roomy = "<set name='roomy' max-objects='1'>" + SESSIONS + "</set>";
        String tight = "<set name='tight' max-objects='0'>" + SESSIONS + "</set>";
        assertWithinBudgets(roomy);
        assertFalse(fails(() -> assertWithinBudgets("<sets>" + roomy + tight + "</sets>"), "tight:").contains("roomy"));
        fails(() -> assertEmpty(roomy), "max-objects 0");
        refuses(() -> assertWithinBudgets(SESSIONS.toString()), "no set has a budget");
    }

    @Test
    void aMisspeltNameNeverPasses() {
        assertNull(new Session().payload);
        fails(() -> assertEmpty(objects("example.Sesion")), "did you mean \"example.Session\"", "class path");
        fails(() -> assertEmpty(objects("exmple.*")), "did you mean");
        fails(() -> assertEmpty(objects("example.Xyzzy")), "class path");
        assertThrows(IllegalArgumentException.class, () -> assertEmpty(objects("example/Session")));
        fails(() -> assertEmpty(SESSIONS.and(HeapSet.generation("vist"))), "no generation matches");
        fails(() -> assertEmpty(SESSIONS.reachable(FieldRule.in(Session.class).allow("paylod"))), "\"payload\"");
        refuses(() -> assertEmpty("leaks.xml"), "cannot read the set file");
        assertEmpty(objects("example.AssertionsTest.NeverLoaded"));
        assertEmpty(objects("javax.swing.plaf.metal.*"));
        assertEmpty(objects("from.a.child.loader.that.Has$Gone"));
        assertEmpty("<set name='generated' warnings='false'><objects class='example.Xyzzy'/></set>");
    }

    @Test
    void retainedBytesLeaveOutWhatIsShared() {
        Session session = new Session();
        long shallow = retainedBytes(session);
        session.payload = new long[100];
        assertEquals(shallow + retainedBytes(new long[100]), retainedBytes(session));
        Session.leak(session.payload);
        assertEquals(shallow, retainedBytes(session));
    }

    @Test
    void watchesKeepTheirOwnTime() {
        Session.leak(0);
        try (Watch outer = Watch.start(SESSIONS)) {
            Session.leak(0);
            try (Watch inner = Watch.start(SESSIONS.toString())) {
                inner.assertNoSurvivors();
                refuses(() -> inner.retain("lostui"), "watched sets");
            }
            fails(outer::assertNoSurvivors, "example.Session: 1 object");
        }
    }

    static final class NeverLoaded {}
}

package example;

import static dev.heapsets.HeapSets.assertBytesAtMost;
import static dev.heapsets.HeapSets.assertEmpty;
import static dev.heapsets.HeapSets.assertNoGrowth;
import static dev.heapsets.HeapSets.assertObjectsAtMost;
import static dev.heapsets.HeapSets.assertRetainedBytesAtMost;
import static dev.heapsets.HeapSets.assertWithinBudgets;
import static example.Failures.fails;
import static example.Failures.says;

import dev.heapsets.HeapSet;
import dev.heapsets.Watch;
import dev.heapsets.junit.NoLeaks;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A {@code <where>} with a mistake matches no object. That must not let a leak pass. */
class ConditionTest {
    private static final String ORDERS_WHERE = "<objects class='example.ConditionTest$Order'><where ";
    private static final String END = "/></objects>";

    @AfterEach
    void forget() {
        Session.REGISTRY.clear();
    }

    @ParameterizedTest
    @CsvSource({
        "status, SHIPPED, static REGISTRY",
        "statu, SHIPPED, field \"statu\"",
        "status, RUNNABLE, constant \"RUNNABLE\"",
        "status, SHIPED, constant \"SHIPED\"",
        "status, shipped, constant \"shipped\"",
        "status, 1, holds a reference",
        "items, SHIPPED, is a primitive",
    })
    void everyAssertionFails(String field, String value, String explanation) {
        String orders = where(field, value);
        try (Watch watch = Watch.start(orders)) {
            leakAnOrder();
            fails(watch::assertNoSurvivors, explanation);
        }
        fails(() -> assertEmpty(orders), explanation);
        fails(() -> assertEmpty(HeapSet.xml(orders)), explanation);
        fails(() -> assertObjectsAtMost(0, orders), explanation);
        fails(() -> assertBytesAtMost(0, orders), explanation);
        fails(() -> assertRetainedBytesAtMost(0, orders), explanation);
        fails(() -> assertWithinBudgets("<set name='orders' max-objects='0'>" + orders + "</set>"), explanation);
        fails(() -> assertNoGrowth(HeapSet.xml(orders), 1, ConditionTest::leakAnOrder), explanation);
    }

    @Test
    void aCorrectConditionThatNoObjectMeetsPasses() {
        leakAnOrder();
        assertEmpty(where("status", "PAID"));
        assertEmpty("<set name='quiet' warnings='false'>" + where("status", "SHIPED") + "</set>");
    }

    @ParameterizedTest
    @ValueSource(strings = {"orders: late", "orders too"})
    void theNameOfASetDoesNotHideItsMistake(String name) {
        leakAnOrder();
        String sets = "<sets><set name='orders' max-objects='0'>" + where("status", "PAID") + "</set>"
                + "<set name='" + name + "' max-objects='0'>" + where("status", "SHIPED") + "</set></sets>";
        fails(() -> assertWithinBudgets(sets), name + ": ", "constant \"SHIPED\"");
    }

    @Test
    void noLeaksFailsToo() {
        Outcomes outcomes = NoLeaksTest.check(
                "lowerCase! misspeltConstant! misspeltField! notMet otherEnum! rightConstant!", Annotated.class);
        says(outcomes.failure("lowerCase"), "constant \"shipped\"");
        says(outcomes.failure("misspeltConstant"), "constant \"SHIPED\"");
        says(outcomes.failure("misspeltField"), "field \"statu\"");
        says(outcomes.failure("otherEnum"), "constant \"RUNNABLE\"");
        says(outcomes.failure("rightConstant"), "static REGISTRY");
    }

    private static String where(String field, String value) {
        return ORDERS_WHERE + "field='" + field + "' equals='" + value + "'" + END;
    }

    private static void leakAnOrder() {
        Session.leak(new Order());
    }

    enum Status { PAID, SHIPPED }

    static final class Order {
        final Status status = Status.SHIPPED;
        int items;
    }

    static class Annotated {
        @BeforeEach
        void leak() {
            leakAnOrder();
        }

        @Test
        @NoLeaks(sets = ORDERS_WHERE + "field='status' equals='shipped'" + END)
        void lowerCase() {}

        @Test
        @NoLeaks(sets = ORDERS_WHERE + "field='status' equals='SHIPED'" + END)
        void misspeltConstant() {}

        @Test
        @NoLeaks(sets = ORDERS_WHERE + "field='statu' equals='SHIPPED'" + END)
        void misspeltField() {}

        @Test
        @NoLeaks(sets = ORDERS_WHERE + "field='status' equals='PAID'" + END)
        void notMet() {}

        @Test
        @NoLeaks(sets = ORDERS_WHERE + "field='status' equals='RUNNABLE'" + END)
        void otherEnum() {}

        @Test
        @NoLeaks(sets = ORDERS_WHERE + "field='status' equals='SHIPPED'" + END)
        void rightConstant() {}
    }
}

package example;

import static example.Failures.says;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.fail;

import dev.heapsets.junit.NoLeaks;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Disabled;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.extension.TestInstanceFactory;
import org.junit.jupiter.api.extension.TestInstanceFactoryContext;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class NoLeaksTest {
    @AfterEach
    void forget() {
        Session.REGISTRY.clear();
    }

    static Outcomes check(String expected, Class<?> tests) {
        Outcomes outcomes = Outcomes.of(tests);
        assertEquals(expected, outcomes.summary(), outcomes.toString());
        return outcomes;
    }

    @Test
    void theTestThatMadeTheObjectIsBlamed() {
        Outcomes outcomes = check("aLeaks! bIsClean cFails! dCleansUpAfter eKeepsItself! fIsClean", Plain.class);
        says(outcomes.failure("aLeaks"), "outlive", "example.Session: 1 object", "static REGISTRY");
        assertEquals("for its own reason", outcomes.failure("cFails").getMessage());
        assertEquals(0, outcomes.failure("cFails").getSuppressed().length);
        says(outcomes.failure("eKeepsItself"), "static REGISTRY", "NoLeaksTest$Plain", "fixture");
    }

    @Test
    void aLeakOfTheConstructorCounts() {
        check("annotated! plain", Constructed.class);
    }

    @Test
    void soDoesThatOfAFactory() {
        check("leaks!", FromFactory.class);
    }

    @Test
    void aMistakeOfADisabledTestHidesNoLeakOfTheConstructor() {
        check("leaks!", BesideMistakes.class);
    }

    @Test
    void skippingRunsTheTestsAndShowsThemAsUnchecked() {
        System.setProperty("heapsets.skip", "");
        try {
            Outcomes outcomes = check("aLeaks? bIsClean? cFails! dCleansUpAfter? eKeepsItself? fIsClean?", Plain.class);
            says(outcomes.failure("aLeaks"), "Not checked for memory leaks");
        } finally {
            System.clearProperty("heapsets.skip");
        }
    }

    @Test
    void oneInstanceMayServeAllTests() {
        check("aKeepsInAField bLeaks! cIsClean", Shared.class);
    }

    @Test
    void declarationsAddUp() {
        check("inherited! leaksInner! leaksOther leaksOuter! usesOuter", Derived.class);
    }

    @Test
    void eachAnnotationOfOneElementCounts() {
        check("leaksBuilder! leaksSession!", Composed.class);
    }

    @Test
    void aPackageHasNoLeakInWhatTheJvmMakesOnce() {
        check("fillsASingleton! keepsAListener! usesASingleton usesAnEnum usesLambdas", Packaged.class);
    }

    @Test
    void otherExtensionsCleanUpFirst() {
        check("isClean", Extended.class);
    }

    @Test
    void everySortOfTestIsChecked() {
        check("factory leakingFactory! leaksOnce! onAnotherThread parameterized", Sorts.class);
    }

    @Test
    void aMistakeFailsOnlyItsOwnTest() {
        Outcomes outcomes = check("bad! empty! fine misspelt!", Mistaken.class);
        says(outcomes.failure("bad"), "did you mean `objects`");
        says(outcomes.failure("empty"), "names nothing");
        says(outcomes.failure("misspelt"), "did you mean \"example.Session\"");
    }

    @NoLeaks(Session.class)
    static class Plain {
        private static Session shared = new Session();
        private final Session fixture = new Session();
        private Session registered;

        @BeforeAll
        static void beforeAll() {
            Session.leak(0);
        }

        @AfterAll
        static void afterAll() {
            shared = null;
        }

        @AfterEach
        void unregister() {
            Session.REGISTRY.remove(registered);
        }

        @Test
        void aLeaks() {
            Session.leak(0);
        }

        @Test
        void bIsClean() {
            fixture.payload = new Session();
        }

        @Test
        void cFails() {
            Session.leak(0);
            fail("for its own reason");
        }

        @Test
        void dCleansUpAfter() {
            registered = new Session();
            Session.leak(registered);
        }

        @Test
        void eKeepsItself() {
            Session.leak(this);
        }

        @Test
        void fIsClean() {}
    }

    static class Constructed {
        Constructed() {
            Session.leak(0);
        }

        @Test
        @NoLeaks(classes = "example.Sess*")
        void annotated() {}

        @Test
        void plain() {}
    }

    static class Factory implements TestInstanceFactory {
        @Override
        public Object createTestInstance(TestInstanceFactoryContext factory, ExtensionContext context) {
            return new FromFactory();
        }
    }

    @ExtendWith(Factory.class)
    static class FromFactory {
        FromFactory() {
            Session.leak(0);
        }

        @Test
        @NoLeaks(Session.class)
        void leaks() {}
    }

    static class BesideMistakes {
        BesideMistakes() {
            Session.leak(0);
        }

        @Test
        @Disabled
        @NoLeaks(sets = {"<objcts/>", "missing.xml", "classpath:missing.xml"})
        void bad() {}

        @Test
        @Disabled
        @NoLeaks
        void empty() {}

        @Test
        @NoLeaks(Session.class)
        void leaks() {}
    }

    @NoLeaks(sets = "<objects class='example.Session'/>")
    @TestInstance(TestInstance.Lifecycle.PER_CLASS)
    static class Shared {
        private Session field;

        Shared() {
            Session.leak(0);
        }

        @Test
        void aKeepsInAField() {
            field = new Session();
        }

        @Test
        void bLeaks() {
            Session.leak(0);
        }

        @Test
        void cIsClean() {}
    }

    @Retention(RetentionPolicy.RUNTIME)
    @NoLeaks(Session.class)
    @interface NoSessions {}

    @NoLeaks(StringBuilder.class)
    @NoSessions
    static class Composed {
        @Test
        void leaksBuilder() {
            Session.leak(new StringBuilder());
        }

        @Test
        void leaksSession() {
            Session.leak(0);
        }
    }

    @NoLeaks(classes = "example.NoLeaksTest$Packaged*")
    static class Packaged {
        enum Currency { EURO }

        static final class Singleton {
            static final Singleton INSTANCE = new Singleton();
            static final List<Part> LIST = Collections.unmodifiableList(Arrays.asList(new Part()));
            static final Map<String, Part> MAP =
                    Collections.unmodifiableMap(new HashMap<>(Collections.singletonMap("key", new Part())));
            private final Part part = new Part();
        }

        static final class Registry {
            static final List<Part> PARTS = new ArrayList<>();
            static final List<Part> VIEW = Collections.unmodifiableList(PARTS);
        }

        static final class Part {}

        @Test
        void fillsASingleton() {
            Registry.PARTS.add(new Part());
        }

        @Test
        void usesASingleton() {
            assertNotNull(Singleton.INSTANCE.part);
        }

        @Test
        void keepsAListener() {
            Session.leak((Runnable) () -> { });
        }

        @Test
        void usesAnEnum() {
            assertNotNull(Currency.EURO);
        }

        @Test
        void usesLambdas() {
            Stream.of("one").forEach(text -> assertNotNull(text));
        }
    }

    @NoSessions
    abstract static class Base {
        @Test
        void inherited() {
            Session.leak(0);
        }
    }

    @NoLeaks(sets = "lostui")
    static class Derived extends Base {
        private final Session fixture = new Session();

        @Nested
        class Inner {
            @Test
            @NoLeaks(StringBuilder.class)
            void leaksInner() {
                Session.leak(new StringBuilder());
            }

            @Test
            @Disabled
            void leaksNot() {}

            @Test
            void leaksOther() {
                Session.leak(new StringBuilder());
            }

            @Test
            void leaksOuter() {
                Session.leak(fixture);
            }

            @Test
            void usesOuter() {
                assertNotNull(fixture);
            }
        }
    }

    static class Tidy implements BeforeEachCallback, AfterEachCallback {
        @Override
        public void beforeEach(ExtensionContext context) {
            Session.leak(context.getRequiredTestInstance());
            context.getStore(ExtensionContext.Namespace.GLOBAL).put("session", new Session());
        }

        @Override
        public void afterEach(ExtensionContext context) {
            Session.REGISTRY.clear();
        }
    }

    @ExtendWith(Tidy.class)
    static class Extended {
        private final Session fixture = new Session();

        @RegisterExtension
        final BeforeEachCallback inAField = context -> assertNotNull(fixture);

        @Test
        @NoLeaks(Session.class)
        void isClean() {}
    }

    @NoLeaks(Session.class)
    static class Sorts {
        private final Session fixture = new Session();

        @TestFactory
        Stream<DynamicTest> factory() {
            return Stream.of(DynamicTest.dynamicTest("uses the instance", () -> assertNotNull(fixture)));
        }

        @TestFactory
        Stream<DynamicTest> leakingFactory() {
            return Stream.of(DynamicTest.dynamicTest("leaks", () -> Session.leak(0)));
        }

        @ParameterizedTest
        @ValueSource(ints = {0, 1, 2})
        void leaksOnce(int run) {
            if (run == 1) {
                Session.leak(0);
            }
        }

        @Test
        @Timeout(value = 600, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
        void onAnotherThread() {}

        @ParameterizedTest
        @ValueSource(ints = {0, 1})
        void parameterized(int run) {
            fixture.payload = run;
        }
    }

    static class Mistaken {
        @Test
        @NoLeaks(sets = "<objcts/>")
        void bad() {}

        @Test
        @NoLeaks
        void empty() {}

        @Test
        @NoLeaks(Session.class)
        void fine() {}

        @Test
        @NoLeaks(classes = "example.Sesion")
        void misspelt() {}
    }
}

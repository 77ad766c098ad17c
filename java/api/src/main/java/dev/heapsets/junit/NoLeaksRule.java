package dev.heapsets.junit;

import dev.heapsets.Watch;
import dev.heapsets.internal.Declarations;
import dev.heapsets.internal.MissingRules;
import dev.heapsets.internal.PendingWatch;
import dev.heapsets.internal.WatchedTest;
import org.junit.Rule;
import org.junit.rules.TestRule;
import org.junit.runner.Description;
import org.junit.runners.model.Statement;
import org.junit.runners.model.TestClass;

/**
 * Makes {@link NoLeaks} work under JUnit 4. A test lasts from the construction of the rule to the end of its
 * {@code @After} methods and of the rules inside this one. The lowest order makes it the outermost rule.
 *
 * <pre>{@code @Rule(order = Integer.MIN_VALUE) public final NoLeaksRule noLeaks = new NoLeaksRule(this);}</pre>
 */
public final class NoLeaksRule implements TestRule {
    private static final String JUNIT = "org.junit.*";

    private final Thread constructingThread = Thread.currentThread();
    private final Object instance;

    /**
     * Makes the rule. Declare it as the first field, so that it sees what the other fields and the constructor make.
     *
     * @param instance the test instance
     */
    public NoLeaksRule(Object instance) {
        this.instance = instance;
        Declarations declarations = new Declarations().addAnyTestIn(instance.getClass());
        if (declarations.isEmpty()) {
            throw new IllegalArgumentException(instance.getClass().getName() + " has a NoLeaksRule, but no @NoLeaks "
                    + "that says what to look for");
        }
        PendingWatch.start(declarations);
        PendingWatch.beginSetUp();
    }

    @Override
    public Statement apply(Statement base, Description description) {
        MissingRules.recordRule(instance.getClass());
        Declarations declarations =
                new Declarations().addClass(instance.getClass()).addMethod(description, description.getAnnotations());
        if (declarations.isEmpty()) {
            PendingWatch.close();
            return base;
        }
        return new Statement() {
            @Override
            public void evaluate() throws Throwable {
                PendingWatch.takeOverFrom(constructingThread);
                try (WatchedTest test = WatchedTest.begin(declarations, true)) {
                    test.watch().endSetUp();
                    base.evaluate();
                    release(test.watch());
                    test.check(instance.getClass(), description.getMethodName());
                }
            }
        };
    }

    /** Ignores JUnit's references to the test instance and to its rules, which end with the test. */
    private void release(Watch watch) {
        watch.release(instance, JUNIT);
        new TestClass(instance.getClass()).getAnnotatedFieldValues(instance, Rule.class, Object.class)
                .forEach(rule -> watch.release(rule, JUNIT));
    }
}

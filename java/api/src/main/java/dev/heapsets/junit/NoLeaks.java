package dev.heapsets.junit;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.junit.jupiter.api.parallel.Resources;

/**
 * Says that no object of these classes or sets that is made during a test may outlive it.
 *
 * <p>A test lasts from the construction of its instance to the end of its {@code @AfterEach} methods, and is checked
 * only if it has passed. An object does not count if it is reachable only through JUnit's references to the test
 * instance. The annotations on a method, its class, the supertypes and the enclosing classes all apply.
 *
 * <p>JUnit Jupiter and TestNG need nothing else. JUnit 4 also needs a {@link NoLeaksRule}.
 *
 * <p>The heap is shared by all threads, so under Jupiter's parallel execution a class with such tests runs alone.
 */
@Documented
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.TYPE, ElementType.METHOD})
@ExtendWith({LeakCheck.class, BeforeConstruction.class})
@ResourceLock(Resources.GLOBAL)
public @interface NoLeaks {
    /**
     * Names classes.
     *
     * @return classes and interfaces, whose subtypes count too
     */
    Class<?>[] value() default {};

    /**
     * Names classes by pattern.
     *
     * @return names such as {@code shop.*}; subtypes count too
     */
    String[] classes() default {};

    /**
     * Names sets.
     *
     * @return XML, or the names of set files or predefined sets; their own budgets do not apply
     */
    String[] sets() default {};

    /**
     * Asks for allocation sites. Every allocation in the test is then slower. It needs JDK 11 or later.
     *
     * @return whether a failure also says where the survivors were made
     */
    boolean allocations() default false;
}

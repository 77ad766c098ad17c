package dev.heapsets.junit;

import dev.heapsets.HeapSet;
import dev.heapsets.Watch;
import dev.heapsets.internal.Syntax;
import java.lang.annotation.Annotation;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Set;
import org.junit.jupiter.api.extension.ExtensionConfigurationException;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.platform.commons.support.AnnotationSupport;
import org.junit.platform.commons.support.HierarchyTraversalMode;
import org.junit.platform.commons.support.ReflectionSupport;

/** The sets that a group of {@link NoLeaks} annotations name, without duplicates. */
final class Declarations {
    /**
     * Enum constants and lambdas that capture nothing. A class pattern matches them, but they are no leak: the JVM
     * makes each one once, during whichever test needs it first.
     */
    private static final HeapSet MADE_ONCE = HeapSet.objects(Enum.class).or(HeapSet.objects(Enum[].class))
            .or(HeapSet.objects("*$$Lambda*").and(HeapSet.objects(MethodHandle.class).retained()));

    private final Set<String> sets = new LinkedHashSet<>();
    private boolean allocations;

    private Declarations() {}

    /** Collects the sets that apply to one test. */
    static Declarations of(ExtensionContext test) {
        Declarations found = ofEnclosingClasses(test);
        found.add(test.getRequiredTestMethod());
        return found;
    }

    /** Collects the sets of all tests in a class. When JUnit makes an instance, it does not say for which test. */
    static Declarations ofAnyTestIn(ExtensionContext testClass) {
        Declarations found = ofEnclosingClasses(testClass);
        found.addMembers(testClass.getRequiredTestClass(), new LinkedHashSet<>());
        return found;
    }

    String[] sets() {
        return sets.toArray(new String[0]);
    }

    Watch startWatch() {
        return allocations ? Watch.startWithAllocations(sets()) : Watch.start(sets());
    }

    boolean covers(Declarations other) {
        return sets.containsAll(other.sets) && (allocations || !other.allocations);
    }

    private static Declarations ofEnclosingClasses(ExtensionContext innermost) {
        Declarations found = new Declarations();
        for (ExtensionContext context = innermost; context != null; context = context.getParent().orElse(null)) {
            found.addHierarchy(context.getTestClass().orElse(null));
        }
        return found;
    }

    private void addHierarchy(Class<?> type) {
        if (type != null && type != Object.class) {
            add(type);
            addHierarchy(type.getSuperclass());
            for (Class<?> implemented : type.getInterfaces()) {
                addHierarchy(implemented);
            }
        }
    }

    private void addMembers(Class<?> type, Set<Class<?>> seen) {
        if (!seen.add(type)) {
            return;
        }
        addHierarchy(type);
        for (Method method : AnnotationSupport.findAnnotatedMethods(type, NoLeaks.class,
                HierarchyTraversalMode.TOP_DOWN)) {
            add(method);
        }
        for (Class<?> inner : ReflectionSupport.findNestedClasses(type, it -> !Modifier.isStatic(it.getModifiers()))) {
            addMembers(inner, seen);
        }
    }

    private void add(AnnotatedElement element) {
        addFrom(element, element, new HashSet<>());
    }

    /**
     * Adds every {@code NoLeaks} on {@code carrier} and on its annotations. JUnit's own search would stop at the first
     * one.
     */
    private void addFrom(AnnotatedElement carrier, AnnotatedElement element, Set<Class<?>> seen) {
        for (Annotation annotation : carrier.getDeclaredAnnotations()) {
            if (annotation instanceof NoLeaks) {
                add((NoLeaks) annotation, element);
            } else if (seen.add(annotation.annotationType())) {
                addFrom(annotation.annotationType(), element, seen);
            }
        }
    }

    private void add(NoLeaks annotation, AnnotatedElement element) {
        if (annotation.value().length + annotation.classes().length + annotation.sets().length == 0) {
            throw new ExtensionConfigurationException("@NoLeaks on " + element + " names nothing to look for; write, "
                    + "for example, @NoLeaks(Session.class) or @NoLeaks(classes = \"com.example.*\")");
        }
        for (Class<?> type : annotation.value()) {
            sets.add(Syntax.set(type.getTypeName(), HeapSet.objects(type).toString()));
        }
        for (String pattern : annotation.classes()) {
            sets.add(Syntax.set(pattern, HeapSet.objects(pattern).minus(MADE_ONCE).toString()));
        }
        sets.addAll(Arrays.asList(annotation.sets()));
        allocations |= annotation.allocations();
    }
}

package dev.heapsets.internal;

import dev.heapsets.HeapSet;
import dev.heapsets.Watch;
import dev.heapsets.junit.NoLeaks;
import java.lang.annotation.Annotation;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** The sets that a group of {@link NoLeaks} annotations name, without duplicates. It needs no test framework. */
public final class Declarations {
    /** A class pattern matches these, but they are no leak. Each is made once, during whichever test needs it first. */
    private static final HeapSet MADE_ONCE = HeapSet.xml("<constants/>").or(HeapSet.objects(Enum[].class))
            .or(HeapSet.objects(Enum.class));
    /** So is a lambda that captures nothing. But it does count if the program keeps it, as a listener. */
    private static final String CACHED_LAMBDAS = "<ignore reason=\"a lambda that the JVM makes once\">"
            + HeapSet.objects("*$$Lambda*").and(HeapSet.objects(MethodHandle.class).retained()) + "</ignore>";

    private final Set<String> sets = new LinkedHashSet<>();
    private boolean allocations;
    /** An element whose annotation names nothing. */
    private Object withEmptyAnnotation;

    /** Adds the annotations of a class and of its supertypes. The class may be null. */
    public Declarations addClass(Class<?> type) {
        hierarchy(type).forEach(this::add);
        return this;
    }

    /** Adds the annotations of a test method. */
    public Declarations addMethod(Method method) {
        add(method);
        return this;
    }

    /** The same, for a framework that gives the annotations and not the method. */
    public Declarations addMethod(Object name, Collection<Annotation> annotations) {
        addFrom(annotations, name, new HashSet<>());
        return this;
    }

    /** Adds those of a class, of all its methods and of its inner classes. */
    public Declarations addAnyTestIn(Class<?> type) {
        addMembers(type, new HashSet<>());
        return this;
    }

    /** Whether there is no annotation at all. */
    public boolean isEmpty() {
        return sets.isEmpty() && withEmptyAnnotation == null;
    }

    /** Throws if an annotation names nothing. */
    void check() {
        if (withEmptyAnnotation != null) {
            throw new IllegalArgumentException("@NoLeaks on " + withEmptyAnnotation + " names nothing to look for; "
                    + "write, for example, @NoLeaks(Session.class) or @NoLeaks(classes = \"com.example.*\")");
        }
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

    /** Drops the sets with which no watch can start. */
    void dropMistakes() {
        List<String> all = new ArrayList<>(sets);
        sets.clear();
        for (String set : all) {
            sets.add(set);
            try {
                startWatch().close();
            } catch (IllegalArgumentException mistake) {
                sets.remove(set);
            }
        }
    }

    /** Returns a class and its supertypes, without {@code Object}. */
    static Set<Class<?>> hierarchy(Class<?> type) {
        Set<Class<?>> all = new LinkedHashSet<>();
        if (type != null && type != Object.class) {
            all.add(type);
            all.addAll(hierarchy(type.getSuperclass()));
            Arrays.stream(type.getInterfaces()).forEach(implemented -> all.addAll(hierarchy(implemented)));
        }
        return all;
    }

    private void addMembers(Class<?> type, Set<Class<?>> seen) {
        for (Class<?> level : hierarchy(type)) {
            if (seen.add(level)) {
                add(level);
                Arrays.stream(level.getDeclaredMethods()).forEach(this::add);
                Arrays.stream(level.getDeclaredClasses()).filter(inner -> !Modifier.isStatic(inner.getModifiers()))
                        .forEach(inner -> addMembers(inner, seen));
            }
        }
    }

    private void add(AnnotatedElement element) {
        addFrom(Arrays.asList(element.getDeclaredAnnotations()), element, new HashSet<>());
    }

    /** Adds every {@code NoLeaks} among these annotations, and on them. JUnit's own search would stop at the first. */
    private void addFrom(Collection<Annotation> annotations, Object element, Set<Class<?>> seen) {
        for (Annotation annotation : annotations) {
            if (annotation instanceof NoLeaks) {
                add((NoLeaks) annotation, element);
            } else if (seen.add(annotation.annotationType())) {
                addFrom(Arrays.asList(annotation.annotationType().getDeclaredAnnotations()), element, seen);
            }
        }
    }

    private void add(NoLeaks annotation, Object element) {
        if (annotation.value().length + annotation.classes().length + annotation.sets().length == 0) {
            withEmptyAnnotation = element;
        }
        for (Class<?> type : annotation.value()) {
            sets.add(Syntax.set(type.getTypeName(), HeapSet.objects(type).toString()));
        }
        for (String pattern : annotation.classes()) {
            sets.add(Syntax.set(pattern, HeapSet.objects(pattern).minus(MADE_ONCE) + CACHED_LAMBDAS));
        }
        sets.addAll(Arrays.asList(annotation.sets()));
        allocations |= annotation.allocations();
    }
}

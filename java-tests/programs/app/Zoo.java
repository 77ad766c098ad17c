import java.lang.ref.PhantomReference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** A heap with known counts for every element of the language. */
public final class Zoo {
    interface Named {
        // Constants of interfaces shift the indices by which JVMTI names fields.
        String UNKNOWN = new String("unknown");
        int LIMIT = 3;
    }

    static class Animal {
        long weight;
        Object food;
        Animal friend;
    }

    static final class Cat extends Animal implements Named {
        Object toy;
    }

    static final class Dog extends Animal {}

    static final class Food {}

    static final class Toy {}

    static final class Ghost {
        Object chain;
    }

    static final class Chain {}

    static final class Keeper {}

    static final class NamedReference extends WeakReference<Object> implements Named {
        NamedReference(Object referent) {
            super(referent);
        }
    }

    static Cat[] cats;
    static Dog dog;
    static Food shared;
    static List<Object> references = new ArrayList<>();
    static Ghost[] doomed;

    private Zoo() {}

    public static void main(String[] args) throws Exception {
        populate();
        Keeper keeper = new Keeper();
        Turns.serve(order -> {
            // Makes 5 weak, 3 soft, 2 phantom and 7 dropped ghosts, each with a chain.
            doomed = null;
            return "done";
        });
        keeper.hashCode();
    }

    /** Ten cats in a row of friends. All have a toy; two share food with each other, one with a static. */
    private static void populate() {
        cats = new Cat[10];
        for (int i = 9; i >= 0; i--) {
            cats[i] = new Cat();
            cats[i].toy = new Toy();
            cats[i].friend = i < 9 ? cats[i + 1] : null;
        }
        cats[0].food = cats[1].food = new Food();
        cats[2].food = shared = new Food();
        dog = new Dog();
        dog.friend = cats[7];
        doomed = new Ghost[17];
        for (int i = 0; i < doomed.length; i++) {
            doomed[i] = new Ghost();
            doomed[i].chain = new Chain();
            if (i < 5) {
                references.add(new NamedReference(doomed[i]));
            } else if (i < 8) {
                references.add(new SoftReference<>(doomed[i]));
            } else if (i < 10) {
                references.add(new PhantomReference<>(doomed[i], new ReferenceQueue<>()));
            }
        }
        // Only its call site holds the instance of a lambda that captures nothing.
        Supplier<String> lambda = () -> "";
        lambda.get();
    }
}

import java.lang.invoke.MethodHandles;
import java.lang.ref.PhantomReference;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.StringJoiner;
import java.util.WeakHashMap;
import java.util.concurrent.Callable;
import java.util.function.Supplier;

/**
 * Nodes that hold each other at random, in every way that the JVM has. A number builds the heap of that seed;
 * "oracle" lists the nodes that the collector keeps. Node n alone holds an array of n dimensions, so a report's
 * table of classes tells which nodes are in a set.
 */
public final class RandomHeap {
    static class Base {
        byte padding;
        Object first;
    }

    static final class Node extends Base {
        long more;
        Object second;
        Object label;
    }

    static final class Label {}

    private static final int NODES = 120;
    static final List<WeakReference<Object>> LABELS = new ArrayList<>();
    static final ThreadLocal<Object> LOCAL = new ThreadLocal<>();
    static Object root;

    private RandomHeap() {}

    public static void main(String[] args) throws Exception {
        Turns.serve(order -> order.equals("oracle") ? survivors() : build(new Random(Long.parseLong(order))));
    }

    private static String survivors() {
        Turns.survives(LABELS.get(0));
        StringJoiner kept = new StringJoiner(" ");
        for (int n = 0; n < NODES; n++) {
            if (LABELS.get(n).get() != null) {
                kept.add(Integer.toString(n + 1));
            }
        }
        return kept.toString();
    }

    private static String build(Random random) throws Exception {
        LABELS.clear();
        Node[] nodes = new Node[NODES];
        Class<?> element = Label.class;
        for (int n = 0; n < NODES; n++) {
            nodes[n] = new Node();
            nodes[n].label = Array.newInstance(element, 0);
            element = nodes[n].label.getClass();
            LABELS.add(new WeakReference<>(nodes[n].label));
        }
        for (Node node : nodes) {
            node.first = hold(nodes[random.nextInt(NODES)], random);
            node.second = hold(nodes[random.nextInt(NODES)], random);
        }
        root = new Object[] {nodes[0], nodes[1], hold(nodes[2], random), hold(nodes[3], random)};
        LOCAL.set(nodes[4]);
        return "done";
    }

    /** Returns something that may or may not keep the node alive. */
    private static Object hold(Node node, Random random) throws Exception {
        switch (random.nextInt(14)) {
            case 0:
                return node;
            case 1:
                return new Object[] {null, new Node[] {node, node}};
            case 2:
                return new WeakReference<>(node);
            case 3:
                return new SoftReference<>(node);
            case 4:
                return new PhantomReference<>(node, null);
            case 5:
                return (Supplier<Object>) () -> node;
            case 6:
                return MethodHandles.constant(Object.class, node);
            case 7:
                return new WeakHashMap<>(Collections.singletonMap(node, new Object()));
            case 8:
                return new Thread(node::hashCode, "never started");
            case 9:
                return null;
            default:
                return throughLoader(node, random);
        }
    }

    private static Object throughLoader(Node node, Random random) throws Exception {
        PluginLoader loader = new PluginLoader();
        Class<?> keeper = loader.loadClass("Keeper");
        Class<?> plain = loader.loadClass("Plain");
        keeper.getMethod(random.nextBoolean() ? "inStatic" : "inClassValue", Object.class).invoke(null, node);
        switch (random.nextInt(6)) {
            case 0:
                return plain;
            case 1:
                return Boolean.getBoolean("no.arrays") ? plain : Array.newInstance(plain, 0, 0);
            case 2:
                return ((Callable<?>) loader.create("Plain")).call();
            case 3:
                return MethodHandles.publicLookup().unreflect(plain.getMethod("fail"));
            case 4:
                return new WeakReference<>(keeper);
            default:
                return loader;
        }
    }
}

import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.net.URI;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;

/** Builds a heap of a given shape with about a given number of objects, some of which are orders. */
public final class Heaps {
    static final class Order {
        long amount;
        Order next;
    }

    static final class Customer {
        String name;
        final List<Order> orders = new ArrayList<>(2);
        Customer friend;
    }

    /** About how many objects the compiler keeps after it has analysed one file. */
    private static final int OBJECTS_PER_COMPILATION = 100_000;
    private static final int COLLECTIONS = 10;

    static Object held;
    static volatile Object sink;

    private Heaps() {}

    public static void main(String[] args) throws Exception {
        held = build(args[0], Integer.parseInt(args[1]));
        System.gc();
        Turns.serve(order -> youngPause());
    }

    /** Makes garbage until there have been ten more collections, and returns their mean length in milliseconds. */
    private static double youngPause() {
        GarbageCollectorMXBean young = ManagementFactory.getGarbageCollectorMXBeans().get(0);
        long count = young.getCollectionCount();
        long time = young.getCollectionTime();
        while (young.getCollectionCount() < count + COLLECTIONS) {
            sink = new byte[100_000];
        }
        return (young.getCollectionTime() - time) / (double) COLLECTIONS;
    }

    private static Object build(String shape, int objects) throws Exception {
        switch (shape) {
            case "customers":
                return customers(objects / 9);
            case "chain":
                return chain(objects);
            case "arrays":
                return arrays(objects);
            case "javac":
                return compilations(Math.max(1, objects / OBJECTS_PER_COMPILATION));
            default:
                throw new IllegalArgumentException(shape);
        }
    }

    /** Nine objects each: the entry, its key, the customer, a name of two, a list of two, and two orders. */
    private static Object customers(int count) {
        Map<Integer, Customer> customers = new HashMap<>();
        for (int id = 0; id < count; id++) {
            Customer customer = new Customer();
            customer.name = "customer " + id;
            Collections.addAll(customer.orders, new Order(), new Order());
            customers.put(id, customer);
        }
        Random random = new Random(1);
        customers.values().forEach(customer -> customer.friend = customers.get(random.nextInt(count)));
        return customers;
    }

    private static Order chain(int length) {
        Order head = null;
        for (int i = 0; i < length; i++) {
            Order order = new Order();
            order.next = head;
            head = order;
        }
        return head;
    }

    private static Object arrays(int objects) {
        Order[][] arrays = new Order[10][objects / 10];
        for (Order[] array : arrays) {
            java.util.Arrays.setAll(array, index -> new Order());
        }
        return arrays;
    }

    /** The JDK's compiler, kept in the middle of its work as an IDE keeps it. */
    private static Object compilations(int count) throws Exception {
        String text = "import java.util.*; import java.util.stream.*; import java.nio.file.*; import javax.swing.*;"
                + "class A extends JTable { Object f() throws Exception { return Files.lines(Paths.get(\"\"))"
                + ".collect(Collectors.groupingBy(String::length, TreeMap::new, Collectors.toList())); } }";
        JavaFileObject source = new SimpleJavaFileObject(URI.create("string:///A.java"), JavaFileObject.Kind.SOURCE) {
            @Override
            public CharSequence getCharContent(boolean lenient) {
                return text;
            }
        };
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        List<Object> tasks = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            Object task = compiler.getTask(null, null, null, null, null, Collections.singleton(source));
            Class.forName("com.sun.source.util.JavacTask").getMethod("analyze").invoke(task);
            Collections.addAll(tasks, task, new Order());
        }
        return tasks;
    }
}

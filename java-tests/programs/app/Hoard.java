import java.util.ArrayList;
import java.util.List;

/**
 * Keeps as many items as its argument says, and as many more as each order says. "exit N" ends it with that
 * status, and its shutdown hook says so if the property "farewell" is set.
 */
public final class Hoard {
    static final class Item {
        final byte[] weight = new byte[1 << 20];
    }

    static final List<Item> ITEMS = new ArrayList<>();

    private Hoard() {}

    public static void main(String[] args) throws Exception {
        if (System.getProperty("farewell") != null) {
            Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println(System.getProperty("farewell"))));
        }
        keep(args[0]);
        Turns.serve(order -> {
            if (order.startsWith("exit ")) {
                System.exit(Integer.parseInt(order.substring("exit ".length())));
            }
            return keep(order);
        });
    }

    private static String keep(String count) {
        for (int left = Integer.parseInt(count); left > 0; left--) {
            ITEMS.add(new Item());
        }
        return "done";
    }
}

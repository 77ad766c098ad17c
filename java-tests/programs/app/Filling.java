import java.util.ArrayList;
import java.util.List;

/**
 * Fills its heap with arrays of as many bytes as its argument says. The order "N" keeps so many that N percent of the
 * heap's limit are in use after a collection. "churn" makes garbage that lives long enough to get old.
 */
public final class Filling {
    static final List<byte[]> KEPT = new ArrayList<>();

    private Filling() {}

    public static void main(String[] args) throws Exception {
        int size = Integer.parseInt(args[0]);
        Turns.serve(order -> {
            if (order.equals("churn")) {
                churn(size);
            } else {
                fill(Integer.parseInt(order), size);
            }
            return "done";
        });
    }

    private static void fill(int percent, int size) {
        Runtime runtime = Runtime.getRuntime();
        if (percent == 0) {
            KEPT.clear();
        }
        do {
            while (percentInUse(runtime) < percent) {
                KEPT.add(new byte[size]);
            }
            System.gc();
        } while (percentInUse(runtime) < percent);
    }

    private static long percentInUse(Runtime runtime) {
        return 100 * (runtime.totalMemory() - runtime.freeMemory()) / runtime.maxMemory();
    }

    private static void churn(int size) {
        byte[][] recent = new byte[(int) (Runtime.getRuntime().maxMemory() / 8 / size)][];
        for (int index = 0; index < 40 * recent.length; index++) {
            recent[index % recent.length] = new byte[size];
        }
    }
}

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Timer;
import java.util.TimerTask;

/** Takes 50 orders a second until its input ends. It has two small leaks, beside a large cache that is no leak. */
public final class Orders {
    private static final int CACHED_PAGES = 20_000;

    private static final Map<Integer, byte[]> PAGES = new LinkedHashMap<>();
    private static final Map<String, Receipt> RECEIPTS = new HashMap<>();
    private static final List<Label> PRINTED = new ArrayList<>();

    private static int pages;
    private static int orders;

    static final class Receipt {
        final long[] prices = new long[16];
    }

    static final class Label {
        final ByteBuffer image = ByteBuffer.allocateDirect(16 << 10);
    }

    private Orders() {}

    public static void main(String[] args) throws IOException {
        while (pages < CACHED_PAGES) {
            showPage();
        }
        new Timer("orders", true).schedule(new TimerTask() {
            @Override
            public void run() {
                showPage();
                takeOrder();
            }
        }, 0, 20);
        System.out.println("ready");
        while (System.in.read() >= 0) {
            // It only waits for the end.
        }
    }

    private static void showPage() {
        PAGES.remove(pages - CACHED_PAGES);
        PAGES.put(pages++, new byte[1000]);
    }

    /** The leaks: nothing removes a receipt, or a label with its native memory. */
    private static void takeOrder() {
        RECEIPTS.put("order-" + ++orders, new Receipt());
        PRINTED.add(new Label());
    }
}

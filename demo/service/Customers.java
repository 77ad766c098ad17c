import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.HttpURLConnection;
import java.net.URI;
import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Load for the shop on this machine.
 *
 * <p>{@code java Customers.java PORT} sends up to 20 customers a second until it is stopped. With {@code PORT input},
 * it reads a number from each line of input, sends that many customers at full speed, and prints "done".
 */
public final class Customers {
    private static final int AT_ONCE = 4;
    private static final int PRODUCTS = 500;
    /** There are twice as many pages as the shop's cache holds. */
    private static final int REGIONS = 80;

    private final ExecutorService threads = Executors.newFixedThreadPool(AT_ONCE);
    private final int port;

    private Customers(int port) {
        this.port = port;
    }

    public static void main(String[] args) throws Exception {
        Customers customers = new Customers(args.length > 0 ? Integer.parseInt(args[0]) : 8080);
        try {
            if (args.length > 1 && args[1].equals("input")) {
                customers.followInput();
            } else {
                customers.keepComing();
            }
        } finally {
            customers.threads.shutdownNow();
        }
    }

    private void followInput() throws Exception {
        System.out.println("ready");
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            send(Integer.parseInt(line));
            System.out.println("done");
        }
    }

    private void keepComing() throws Exception {
        while (true) {
            send(AT_ONCE);
            Thread.sleep(200);
        }
    }

    /** Sends some customers, and then asks what a monitoring system would. */
    private void send(int count) throws Exception {
        Callable<String> visit = this::visit;
        for (Future<String> outcome : threads.invokeAll(Collections.nCopies(count, visit))) {
            outcome.get();
        }
        request("GET", "/actuator/health", null);
        request("GET", "/actuator/metrics/http.server.requests", null);
    }

    private String visit() throws IOException {
        for (int look = 0; look < 3; look++) {
            request("GET", "/products/" + anyProduct(), null);
        }
        String session = request("POST", "/cart/" + anyProduct(), null);
        return request("POST", "/checkout?customer=customer" + ThreadLocalRandom.current().nextInt(1_000_000), session);
    }

    private static String anyProduct() {
        ThreadLocalRandom random = ThreadLocalRandom.current();
        return random.nextInt(PRODUCTS) + "?region=" + random.nextInt(REGIONS);
    }

    /** Returns the cookie that the shop sets, if any. A status that means an error is an exception. */
    private String request(String method, String path, String cookie) throws IOException {
        var connection = (HttpURLConnection) URI.create("http://127.0.0.1:" + port + path).toURL().openConnection();
        connection.setRequestMethod(method);
        if (cookie != null) {
            connection.setRequestProperty("Cookie", cookie);
        }
        try (var body = connection.getInputStream()) {
            body.readAllBytes();
        }
        String set = connection.getHeaderField("Set-Cookie");
        return set == null ? null : set.split(";")[0];
    }
}

import com.sun.net.httpserver.HttpServer;
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;

/**
 * A web server on loopback with clients of its own. It keeps its latest sessions, and serves every tenth request
 * from a new class loader. "serve N" lets the clients make N more requests, and answers with the totals so far.
 */
public final class Soak {
    static final class Session {
        final long[] cart = new long[100];
        Object plugin;
    }

    static final AtomicReferenceArray<Session> SESSIONS = new AtomicReferenceArray<>(2000);
    static final AtomicInteger SERVED = new AtomicInteger();
    static final Semaphore REQUESTS = new Semaphore(0);

    private Soak() {}

    public static void main(String[] args) throws Exception {
        System.setProperty("sun.net.httpserver.nodelay", "true");
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getByName("127.0.0.1"), 0), 0);
        server.createContext("/", exchange -> {
            exchange.sendResponseHeaders(serve(), 1);
            exchange.getResponseBody().write('.');
            exchange.close();
        });
        server.setExecutor(Executors.newFixedThreadPool(4));
        server.start();
        URI address = URI.create("http://127.0.0.1:" + server.getAddress().getPort() + "/");
        for (int i = 0; i < 4; i++) {
            new Thread(() -> request(address)).start();
        }
        Turns.serve(order -> {
            REQUESTS.release(Integer.parseInt(order.split(" ")[1]));
            return SERVED.get() + " " + ManagementFactory.getClassLoadingMXBean().getUnloadedClassCount();
        });
        System.exit(0);
    }

    private static int serve() {
        int number = SERVED.incrementAndGet();
        Session session = new Session();
        SESSIONS.set(number % SESSIONS.length(), session);
        if (number % 10 != 0) {
            return 200;
        }
        try (PluginLoader loader = new PluginLoader()) {
            session.plugin = loader.create("Plain");
            return ((Callable<?>) session.plugin).call() == null ? 500 : 200;
        } catch (Exception unexpected) {
            System.out.println(unexpected);
            return 500;
        }
    }

    private static void request(URI address) {
        while (true) {
            REQUESTS.acquireUninterruptibly();
            try (InputStream answer = address.toURL().openConnection(java.net.Proxy.NO_PROXY).getInputStream()) {
                while (answer.read() >= 0) {
                    continue;
                }
            } catch (Exception unexpected) {
                System.out.println(unexpected);
            }
        }
    }
}

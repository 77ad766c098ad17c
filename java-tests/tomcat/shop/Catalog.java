package shop;

import java.io.IOException;
import javax.servlet.http.HttpServlet;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletResponse;

/** Leaks itself: it adds a shutdown hook, and never removes it. */
public class Catalog extends HttpServlet {
    private static final long serialVersionUID = 1;
    private static final long[] PRICES = new long[500_000];

    final transient Thread saver = new Thread(Catalog::savePrices, "price-saver");

    @Override
    public void init() {
        Runtime.getRuntime().addShutdownHook(saver);
    }

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
        response.getWriter().println(PRICES.length + " prices");
    }

    /** A real shop would write them to its database. */
    static void savePrices() {}
}

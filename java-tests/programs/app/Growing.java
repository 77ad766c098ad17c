import java.util.HashMap;
import java.util.Map;

/**
 * Does a round of work for each order "round", beside data that is much larger than any leak and never changes. The
 * arguments are the kind of work, and "leaking" or "fixed".
 */
public final class Growing {
    /** Work that leaks in several ways at once, unless it is fixed. */
    interface Work {
        /** The first round has the number 1. */
        void round(int number) throws Exception;
    }

    static final class Article {
        final String name;
        final long[] figures = new long[8];

        Article(int number) {
            name = "article " + number;
        }
    }

    private static final Map<Integer, Article> ARTICLES = new HashMap<>();
    private static Work work;
    private static int rounds;

    private Growing() {}

    public static void main(String[] args) throws Exception {
        for (int number = 0; number < 30_000; number++) {
            ARTICLES.put(number, new Article(number));
        }
        boolean leaks = args[1].equals("leaking");
        work = args[0].equals("resources") ? new GrowingResources(leaks) : new GrowingCollections(leaks);
        Turns.serve(order -> {
            work.round(++rounds);
            return "done";
        });
    }
}

package shop;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.springframework.stereotype.Service;

/** The products' pages. Their cache of about 40 MB is always full and turns over: it is large, but no leak. */
@Service
class Catalog {
    private static final int PRODUCTS = 500;
    private static final int CACHED_PAGES = 20_000;

    record Key(long product, int region) {}

    record Page(String title, long cents, String description, List<String> reviews) {}

    private final Cache<Key, Page> pages = Caffeine.newBuilder().maximumSize(CACHED_PAGES).build();
    private final Products products;

    Catalog(Products products) {
        this.products = products;
        List<Product> all = products.saveAll(LongStream.range(0, PRODUCTS).mapToObj(Product::new).toList());
        for (int region = 0; region < CACHED_PAGES / PRODUCTS; region++) {
            for (Product product : all) {
                pages.put(new Key(product.id, region), render(product, region));
            }
        }
    }

    Page page(long product, int region) {
        return pages.get(new Key(product, region), key -> render(products.findById(product).orElseThrow(), region));
    }

    private static Page render(Product product, int region) {
        int variety = (int) product.id + region;
        String description = ("All about " + product.name + ". ").repeat(40 + variety % 50);
        List<String> reviews = IntStream.rangeClosed(0, variety % 5).mapToObj(stars -> stars + " stars").toList();
        return new Page(product.name + " in region " + region, product.cents, description, reviews);
    }
}

package shop;

import jakarta.servlet.http.HttpSession;
import java.io.IOException;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.bind.annotation.SessionAttribute;

/** A customer looks at products, puts one in the cart, and checks out. */
@RestController
class ShopController {
    private final Catalog catalog;
    private final Checkout checkout;
    private final Leaks leaks;

    ShopController(Catalog catalog, Checkout checkout, Leaks leaks) {
        this.catalog = catalog;
        this.checkout = checkout;
        this.leaks = leaks;
    }

    @GetMapping("/products/{product}")
    Catalog.Page look(@PathVariable long product, @RequestParam int region) {
        return catalog.page(product, region);
    }

    @PostMapping("/cart/{product}")
    int choose(@PathVariable long product, @RequestParam int region, HttpSession session) {
        if (session.getAttribute("cart") == null) {
            session.setAttribute("cart", new Cart());
        }
        Cart cart = (Cart) session.getAttribute("cart");
        return cart.add(new Cart.Item(product, catalog.page(product, region).cents()));
    }

    @PostMapping("/checkout")
    Receipt buy(@RequestParam String customer, @SessionAttribute Cart cart, HttpSession session) throws IOException {
        Receipt receipt = checkout.buy(session.getId(), customer, cart);
        checkout.forget(session.getId());
        // The leak: the session never expires.
        if (leaks.on()) {
            session.setMaxInactiveInterval(-1);
        } else {
            session.invalidate();
        }
        return receipt;
    }
}

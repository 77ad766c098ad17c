package shop;

import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

@RestController
class ShopController {
    private final Checkout checkout;

    ShopController(Checkout checkout) {
        this.checkout = checkout;
    }

    @PostMapping("/orders/{item}")
    Order buy(@PathVariable String item) {
        return checkout.buy(item);
    }
}

package shop;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;

/** A row of the catalog. */
@Entity
class Product {
    @Id long id;
    String name;
    long cents;

    protected Product() {}

    Product(long id) {
        this.id = id;
        name = "Product " + id;
        cents = 199 + id * 37 % 10_000;
    }
}

package shop;

import jakarta.persistence.Entity;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.Id;
import java.time.Instant;

/** A row of the table of recent purchases. */
@Entity
class Purchase {
    @Id @GeneratedValue Long id;
    String customer;
    long cents;
    Instant madeAt;

    protected Purchase() {}

    Purchase(String customer, long cents) {
        this.customer = customer;
        this.cents = cents;
        madeAt = Instant.now();
    }
}

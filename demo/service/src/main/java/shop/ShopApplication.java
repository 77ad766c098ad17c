package shop;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;

/** An ordinary web shop. It is healthy, unless {@link Leaks} are switched on. */
@SpringBootApplication
public class ShopApplication {
    public static void main(String[] args) {
        var context = SpringApplication.run(ShopApplication.class, args);
        String port = context.getEnvironment().getProperty("local.server.port");
        System.out.println("The shop is open at http://127.0.0.1:" + port);
    }
}

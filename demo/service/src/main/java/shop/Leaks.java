package shop;

import org.springframework.beans.factory.annotation.Value;
import org.springframework.stereotype.Component;

/** The switch {@code --shop.leaks=true}. Each place that reads it shows one leak beside its fix. */
@Component
record Leaks(@Value("${shop.leaks}") boolean on) {}

package shop;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import org.springframework.stereotype.Service;

/** Prints invoices, by way of a temporary file. */
@Service
class Invoices {
    private final Leaks leaks;

    Invoices(Leaks leaks) {
        this.leaks = leaks;
    }

    void print(Receipt receipt) throws IOException {
        File file = File.createTempFile("invoice", ".txt");
        // The leak: the JDK keeps the file's name until the JVM ends, even if the file is deleted before.
        if (leaks.on()) {
            file.deleteOnExit();
        }
        try {
            Files.writeString(file.toPath(), receipt.toString());
        } finally {
            Files.delete(file.toPath());
        }
    }
}

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.DriverPropertyInfo;
import java.sql.SQLException;
import java.util.Properties;
import java.util.logging.Logger;

/** Registers a JDBC driver. */
public final class Driver implements java.sql.Driver, Runnable, AutoCloseable {
    private static final Driver INSTANCE = new Driver();

    @Override
    public void run() {
        try {
            DriverManager.registerDriver(INSTANCE);
        } catch (SQLException unexpected) {
            throw new IllegalStateException(unexpected);
        }
    }

    @Override
    public void close() throws SQLException {
        DriverManager.deregisterDriver(INSTANCE);
    }

    @Override
    public Connection connect(String url, Properties info) {
        return null;
    }

    @Override
    public boolean acceptsURL(String url) {
        return false;
    }

    @Override
    public DriverPropertyInfo[] getPropertyInfo(String url, Properties info) {
        return new DriverPropertyInfo[0];
    }

    @Override
    public int getMajorVersion() {
        return 1;
    }

    @Override
    public int getMinorVersion() {
        return 0;
    }

    @Override
    public boolean jdbcCompliant() {
        return false;
    }

    @Override
    public Logger getParentLogger() {
        return Logger.getGlobal();
    }
}

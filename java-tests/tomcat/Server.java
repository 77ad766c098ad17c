import java.io.File;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.apache.catalina.Context;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.startup.Tomcat;

/**
 * Deploys a web application on loopback and redeploys it five times, then serves it until Enter is pressed. The
 * arguments are the application's folder and its servlet's class.
 */
public final class Server {
    private static final int REDEPLOYMENTS = 5;
    private static final Logger LOG = Logger.getLogger("org.apache");

    private Server() {}

    public static void main(String[] args) throws IOException, LifecycleException {
        LOG.setLevel(Level.SEVERE);
        File application = new File(args[0]).getAbsoluteFile();
        Tomcat tomcat = new Tomcat();
        tomcat.setBaseDir(application.getParent());
        tomcat.setPort(0);
        tomcat.getConnector().setProperty("address", "127.0.0.1");
        tomcat.getHost().setAutoDeploy(false);
        tomcat.start();
        deploy(tomcat, application, args[1]);
        for (int round = 0; round < REDEPLOYMENTS; round++) {
            tomcat.getHost().removeChild(tomcat.getHost().findChild("/shop"));
            deploy(tomcat, application, args[1]);
        }
        System.out.println("ready");
        System.in.read();
        tomcat.stop();
        tomcat.destroy();
    }

    /** Deploys it, and sends it one request. */
    private static void deploy(Tomcat tomcat, File application, String servlet) throws IOException {
        Context context = tomcat.addContext("/shop", application.getPath());
        Tomcat.addServlet(context, "catalog", servlet).addMapping("/");
        URI page = URI.create("http://127.0.0.1:" + tomcat.getConnector().getLocalPort() + "/shop/");
        HttpURLConnection request = (HttpURLConnection) page.toURL().openConnection(Proxy.NO_PROXY);
        if (request.getResponseCode() != HttpURLConnection.HTTP_OK) {
            throw new IOException(page + " answers " + request.getResponseCode());
        }
        request.disconnect();
    }
}

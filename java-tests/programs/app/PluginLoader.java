import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;

/** Loads the classes of programs/plugin, as a server loads a web application. */
public class PluginLoader extends URLClassLoader {
    public PluginLoader() throws IOException {
        super(new URL[] {new File(System.getProperty("plugin")).toURI().toURL()});
    }

    public Object create(String name) throws ReflectiveOperationException {
        return loadClass(name).getConstructor().newInstance();
    }
}

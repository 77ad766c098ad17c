import java.awt.GraphicsEnvironment;
import java.util.ArrayList;
import java.util.List;
import javax.swing.JFrame;
import javax.swing.JTabbedPane;
import javax.swing.JTextArea;
import javax.swing.SwingUtilities;

/** An editor whose tabs listen to the theme, and go on listening after they are closed. */
public final class Editor {
    private static final List<Runnable> THEME_LISTENERS = new ArrayList<>();

    private Editor() {}

    public static void main(String[] args) throws Exception {
        if (args.length > 0) {
            // Only checks that windows can be shown.
            GraphicsEnvironment.getLocalGraphicsEnvironment().getDefaultScreenDevice();
            return;
        }
        SwingUtilities.invokeAndWait(() -> {
            JTabbedPane tabs = new JTabbedPane();
            for (String name : new String[] {"a.txt", "b.txt", "c.txt"}) {
                JTextArea text = new JTextArea(10, 40);
                THEME_LISTENERS.add(text::repaint);
                tabs.add(name, text);
            }
            JFrame frame = new JFrame("Editor");
            frame.add(tabs);
            frame.pack();
            frame.setVisible(true);
            // The leak: their listeners stay in the list.
            tabs.remove(2);
            tabs.remove(1);
        });
        SwingUtilities.invokeAndWait(() -> System.out.println("Opened three tabs and closed two."));
        System.exit(0);
    }
}

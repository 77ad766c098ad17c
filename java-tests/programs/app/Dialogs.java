import java.awt.Robot;
import java.awt.event.FocusAdapter;
import java.awt.event.FocusEvent;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import javax.swing.JButton;
import javax.swing.JDialog;
import javax.swing.JFrame;
import javax.swing.JOptionPane;
import javax.swing.JTextField;
import javax.swing.SwingUtilities;

/**
 * A frame that opens a dialog on each order. "close" disposes it, "hide" keeps it, and "leak" does both. "quit"
 * disposes and forgets every window. "message" shows and disposes an option pane.
 */
public final class Dialogs {
    static final class Settings extends JDialog {
        private static final long serialVersionUID = 1;

        Settings(JFrame owner, CountDownLatch focused) {
            super(owner);
            JTextField field = new JTextField("text");
            field.addFocusListener(new FocusAdapter() {
                @Override
                public void focusGained(FocusEvent event) {
                    focused.countDown();
                }
            });
            add(field);
            pack();
            setVisible(true);
        }
    }

    static final List<Object> KEPT = new ArrayList<>();
    static JFrame frame;
    static JDialog open;

    private Dialogs() {}

    public static void main(String[] args) throws Exception {
        SwingUtilities.invokeAndWait(() -> {
            frame = new JFrame();
            frame.add(new JButton("Settings"));
            frame.pack();
            frame.setVisible(true);
            KEPT.add(new JDialog(frame, "never shown"));
        });
        Robot robot = new Robot();
        robot.waitForIdle();
        Turns.serve(order -> {
            if (order.equals("message")) {
                showMessage(robot);
                return "done";
            }
            CountDownLatch focused = new CountDownLatch(1);
            SwingUtilities.invokeAndWait(() -> open = new Settings(frame, focused));
            focused.await();
            SwingUtilities.invokeAndWait(() -> close(order));
            robot.waitForIdle();
            return "done";
        });
        System.exit(0);
    }

    /** Swing remembers the window that it has painted last, and so the option pane, which is no longer in it. */
    private static void showMessage(Robot robot) throws Exception {
        SwingUtilities.invokeAndWait(() -> {
            open = new JOptionPane("saved").createDialog(frame, "message");
            open.setModal(false);
            open.setVisible(true);
        });
        robot.waitForIdle();
        SwingUtilities.invokeAndWait(() -> {
            open.getRootPane().paintImmediately(open.getRootPane().getBounds());
            close("close");
        });
        robot.waitForIdle();
    }

    private static void close(String order) {
        if (order.equals("hide")) {
            open.setVisible(false);
        } else {
            open.dispose();
        }
        if (order.equals("quit")) {
            frame.dispose();
            frame = null;
            KEPT.clear();
        } else if (!order.equals("close")) {
            KEPT.add(open);
        }
        open = null;
    }
}

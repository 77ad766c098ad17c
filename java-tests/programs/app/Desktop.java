import java.awt.BorderLayout;
import java.awt.Canvas;
import java.awt.Component;
import java.awt.event.MouseAdapter;
import java.awt.event.MouseEvent;
import java.util.Arrays;
import javax.swing.*;

/** A shown frame with most of Swing in use. "lose" removes a child and keeps it; "fix" lets it go. */
public final class Desktop extends JFrame {
    private static final long serialVersionUID = 1;

    static final class Orphan extends JLabel {
        private static final long serialVersionUID = 1;
    }

    /** Named like the field in which a container keeps its children. */
    private Component component;

    private final JPanel panel = new JPanel();

    public static void main(String[] args) throws Exception {
        UIManager.setLookAndFeel(args[0]);
        Desktop[] frame = new Desktop[1];
        SwingUtilities.invokeAndWait(() -> frame[0] = new Desktop());
        SwingUtilities.invokeAndWait(frame[0]::use);
        Turns.serve(order -> {
            SwingUtilities.invokeAndWait(order.equals("lose") ? frame[0]::lose : frame[0]::fix);
            // Events about the change hold the child until they have been dispatched.
            SwingUtilities.invokeAndWait(() -> {});
            return "done";
        });
        System.exit(0);
    }

    private Desktop() {
        JMenu recent = new JMenu("Recent");
        recent.add(new JCheckBoxMenuItem("One"));
        JMenu file = new JMenu("File");
        file.add("Open");
        file.addSeparator();
        file.add(recent);
        setJMenuBar(new JMenuBar());
        getJMenuBar().add(file);

        JComboBox<String> editable = new JComboBox<>(new String[] {"a", "b"});
        editable.setEditable(true);
        JTable table = new JTable(new Object[][] {{"a", true}}, new Object[] {"x", "y"});
        table.getColumnModel().getColumn(1).setCellEditor(new DefaultCellEditor(new JCheckBox()));
        JTree tree = new JTree();
        tree.setEditable(true);
        JSlider slider = new JSlider();
        slider.setMajorTickSpacing(50);
        slider.setPaintLabels(true);
        JTabbedPane tabs = new JTabbedPane(JTabbedPane.TOP, JTabbedPane.SCROLL_TAB_LAYOUT);
        tabs.add("text", new JScrollPane(new JTextArea("text")));
        tabs.add("html", new JEditorPane("text/html", "<b>bold</b>"));
        JDesktopPane desktop = new JDesktopPane();
        desktop.add(new JInternalFrame("inner", true, true, true, true)).setVisible(true);
        JButton button = new JButton("<html>Press");
        button.setToolTipText("tip");
        button.setComponentPopupMenu(new JPopupMenu());
        button.getComponentPopupMenu().add("Copy");
        JPopupMenu context = new JPopupMenu();
        context.add("Paste");
        context.addSeparator();
        panel.addMouseListener(new MouseAdapter() {
            @Override
            public void mousePressed(MouseEvent event) {
                context.show(panel, event.getX(), event.getY());
            }
        });
        JToolBar tools = new JToolBar();
        tools.add(button);

        Arrays.<Component>asList(new Orphan(), new JComboBox<>(new String[] {"c"}), editable, new JScrollPane(table),
                        new JSplitPane(JSplitPane.HORIZONTAL_SPLIT, tree, new JList<>(new String[] {"d"})), slider, tabs,
                        desktop, new JSpinner(), new JProgressBar(), new JPasswordField(), new Canvas(),
                        new JFileChooser(), new JColorChooser())
                .forEach(panel::add);
        add(tools, BorderLayout.NORTH);
        add(panel);
        setSize(1000, 900);
        setVisible(true);
    }

    /** Opens and closes what Swing builds only on demand. */
    private void use() {
        getRootPane().paintImmediately(getRootPane().getBounds());
        getJMenuBar().getMenu(0).doClick();
        MenuSelectionManager.defaultManager().clearSelectedPath();
        JComboBox<?> box = (JComboBox<?>) panel.getComponent(1);
        box.showPopup();
        box.hidePopup();
        JTable table = (JTable) ((JScrollPane) panel.getComponent(3)).getViewport().getView();
        table.editCellAt(0, 0);
        table.getCellEditor().stopCellEditing();
    }

    private void lose() {
        component = panel.getComponent(0);
        panel.remove(0);
        panel.revalidate();
    }

    private void fix() {
        component = null;
    }
}

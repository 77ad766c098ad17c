<?xml version="1.0" encoding="UTF-8"?>
<!--
  AWT and Swing components that the program keeps, although no window uses them.

  A window uses its children, and what Swing keeps on their behalf: menus, renderers, editors and the parts
  of a look and feel. The search follows only the JDK's fields, so a removed component counts as lost even
  when a field of its former window holds it.
-->
<sets>
  <!-- Warnings are off because a program loads only some of the classes named here. -->
  <set name="lostui" description="Components that are kept, but that no window uses."
       max-objects="0" warnings="false">
    <and>
      <objects class="java.awt.Component"/>
      <strong-reachable/>
      <not><ref set="in-use"/></not>
    </and>
    <ignore class="javax.swing.BufferStrategyPaintManager" field="*" reason="Swing remembers what it painted last"/>
    <ignore class="java.awt.KeyboardFocusManager" field="*ocusOwner" reason="AWT remembers what had the focus last"/>
    <ignore class="java.awt.KeyboardFocusManager" field="*Window" reason="AWT remembers what had the focus last"/>
    <ignore class="java.awt.KeyboardFocusManager" field="currentFocusCycleRoot" reason="AWT remembers what had the focus last"/>
    <ignore class="java.awt.DefaultKeyboardFocusManager" field="restoreFocusTo" reason="AWT remembers what had the focus last"/>
    <ignore class="sun.awt.X11.XKeyboardFocusManagerPeer" field="currentFocus*" reason="AWT remembers what had the focus last"/>
    <ignore class="sun.awt.im.InputContext" field="inputMethodWindowContext" reason="AWT remembers what had the focus last"/>
    <ignore class="sun.awt.im.InputContext" field="previousInputMethod" reason="AWT remembers what had the focus last"/>
  </set>

  <set name="in-use" report="false">
    <reachable-objects>
      <from>
        <or>
          <objects class="java.awt.Window"/>
          <ref set="shared-by-swing"/>
          <ref set="context-menus"/>
        </or>
      </from>
      <object-filter>
        <or>
          <objects class="java.awt.Component"/>
          <objects class="javax.swing.plaf.ComponentUI"/>
          <objects class="javax.swing.plaf.basic.BasicTabbedPaneUI$ScrollableTabSupport"/>
          <objects class="javax.swing.border.Border"/>
          <objects class="javax.swing.*Renderer"/>
          <objects class="javax.swing.*Editor"/>
          <objects class="javax.swing.table.TableColumnModel"/>
          <objects class="javax.swing.table.TableColumn"/>
          <ref set="collections"/>
        </or>
      </object-filter>
      <field-filter>
        <!-- A class with an allowed field is closed to all others, a subclass's included. -->
        <class name="java.awt.Component"><allowed field="popups"/></class>
        <class name="java.awt.Container"><allowed field="component"/></class>
        <class name="javax.swing.JComponent">
          <allowed field="ui"/>
          <allowed field="border"/>
          <allowed field="popupMenu"/>
        </class>
        <class name="javax.swing.JMenu"><allowed field="popupMenu"/></class>
        <class name="javax.swing.JComboBox"><allowed field="renderer"/><allowed field="editor"/></class>
        <class name="javax.swing.JList"><allowed field="cellRenderer"/></class>
        <class name="javax.swing.JTree"><allowed field="cellRenderer"/><allowed field="cellEditor"/></class>
        <class name="javax.swing.JTable">
          <allowed field="tableHeader"/>
          <allowed field="columnModel"/>
          <allowed field="defaultRenderersByColumnClass"/>
          <allowed field="defaultEditorsByColumnClass"/>
        </class>
        <class name="javax.swing.table.JTableHeader"><allowed field="defaultRenderer"/></class>
        <class name="javax.swing.table.TableColumnModel"><allowed field="tableColumns"/></class>
        <class name="javax.swing.JSlider"><allowed field="labelTable"/></class>
        <class name="javax.swing.JScrollPane"><allowed field="rowHeader"/><allowed field="columnHeader"/></class>
        <class name="javax.swing.JInternalFrame"><allowed field="desktopIcon"/></class>
        <class name="javax.swing.JInternalFrame$JDesktopIcon"><allowed field="internalFrame"/></class>
        <class name="javax.swing.JColorChooser"><allowed field="chooserPanels"/><allowed field="previewPanel"/></class>
        <class name="javax.swing.plaf.*TitlePane">
          <allowed field="menuBar"/>
          <allowed field="menuButton"/>
          <allowed field="windowMenu"/>
          <allowed field="systemPopupMenu"/>
          <allowed field="iconButton"/>
          <allowed field="iconifyButton"/>
          <allowed field="maxButton"/>
          <allowed field="toggleButton"/>
          <allowed field="closeButton"/>
        </class>
        <class name="sun.swing.FilePane">
          <allowed field="contextMenu"/>
          <allowed field="viewMenu"/>
          <allowed field="viewPanels"/>
          <allowed field="editCell"/>
          <allowed field="tableCellEditor"/>
        </class>
      </field-filter>
    </reachable-objects>
  </set>

  <!-- What Swing keeps for all windows alike. -->
  <set name="shared-by-swing" report="false">
    <or>
      <objects class="javax.swing.ImageIcon$*"/>
      <objects class="javax.swing.JToolTip"/>
      <objects class="javax.swing.PopupFactory$*"/>
      <!-- On JDK 8 and 11 every internal frame keeps one that Nimbus has replaced. -->
      <objects class="javax.swing.plaf.synth.SynthInternalFrameTitlePane"/>
    </or>
  </set>

  <!-- A popup that a component, or its mouse listener, keeps to show on a click. If it is lost, so is the component. -->
  <set name="context-menus" report="false">
    <and>
      <objects class="javax.swing.JPopupMenu"/>
      <reachable-objects>
        <from><and><objects class="java.awt.Component"/><not><objects class="javax.swing.MenuElement"/></not></and></from>
        <object-filter>
          <or><objects class="java.awt.event.MouseListener"/><objects class="javax.swing.JPopupMenu"/></or>
        </object-filter>
        <field-filter><class name="java.awt.Component"><forbidden field="parent"/></class></field-filter>
      </reachable-objects>
    </and>
  </set>

  <set name="collections" report="false">
    <or>
      <objects class="java.lang.Object[]"/>
      <objects class="java.util.ArrayList" subclasses="false"/>
      <objects class="java.util.Vector" subclasses="false"/>
      <objects class="java.util.Hashtable"/>
      <objects class="java.util.Hashtable$Entry"/>
    </or>
  </set>
</sets>

<sets>
<!--
  AWT and Swing components that the program keeps, although no window uses them.

  A window uses its children, and what Swing keeps on their behalf: menus, renderers, editors and the parts
  of a look and feel. The search follows only the JDK's fields, so a removed component counts as lost even
  when a field of its former window holds it.
-->
  <!-- Warnings are off because a program loads only some of the classes named here. -->
  <set name="lostui" description="Components that are kept, but that no window uses."
       max-objects="0" warnings="false">
    <and>
      <objects class="java.awt.Component"/>
      <strong-reachable/>
      <not><ref set="in-use"/></not>
    </and>
    <ignore class="javax.swing.BufferStrategyPaintManager" field="rootJ" reason="Swing remembers what it painted last"/>
    <ignore class="java.awt.KeyboardFocusManager" field="newFocusOwner" reason="AWT remembers what had the focus last"/>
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

<!--
  Windows that were shown and then disposed, and that the program still keeps.

  AWT and Swing remember what had the focus last, or was painted last. That is one window at a time, so what only
  those records hold does not count.
-->
  <set name="disposed-windows" description="Windows that are kept after they were disposed."
       max-objects="0" warnings="false">
    <and>
      <objects class="java.awt.Window">
        <!-- It has been opened, and has no native window now. -->
        <where field="state" at-least="1"/>
        <where field="peer" equals="null"/>
      </objects>
      <strong-reachable/>
      <ref set="held-apart-from-awt"/>
    </and>
  </set>

  <set name="held-apart-from-awt" report="false">
    <reachable-objects>
      <from>
        <or>
          <roots/>
          <and><objects class="java.lang.Class"/><strong-reachable/></and>
        </or>
      </from>
      <field-filter>
        <class name="java.lang.ref.Reference"><forbidden field="referent"/></class>
        <class name="java.awt.KeyboardFocusManager">
          <forbidden field="focusOwner"/>
          <forbidden field="permanentFocusOwner"/>
          <forbidden field="newFocusOwner"/>
          <forbidden field="focusedWindow"/>
          <forbidden field="activeWindow"/>
          <forbidden field="currentFocusCycleRoot"/>
          <forbidden field="restoreFocusTo"/>
        </class>
        <class name="sun.awt.X11.XKeyboardFocusManagerPeer">
          <forbidden field="currentFocusOwner"/>
          <forbidden field="currentFocusedWindow"/>
        </class>
        <class name="sun.awt.im.InputContext">
          <forbidden field="inputMethodWindowContext"/>
          <forbidden field="previousInputMethod"/>
        </class>
        <class name="javax.swing.BufferStrategyPaintManager"><allowed field="repaintManager"/></class>
        <class name="javax.swing.ToolTipManager"><forbidden field="insideComponent"/><forbidden field="mouseEvent"/></class>
      </field-filter>
    </reachable-objects>
  </set>

<!--
  Class loaders that should be gone. Each keeps all its classes and all that their static fields hold.

  A loader counts if it was closed or stopped, or if nothing keeps it but a thread's context loader, a
  thread-local or one of the JDK's registries. One that is open and whose code a thread is running is in use.
-->
  <set name="leaked-loaders" max-objects="0" warnings="false"
       description="Class loaders that are closed or stopped, or that only a thread or a JDK registry keeps.">
    <and>
      <objects class="java.lang.ClassLoader"/>
      <strong-reachable/>
      <not><ref set="loaders-of-the-jdk"/></not>
      <or>
        <objects class="java.net.URLClassLoader"><where field="ucp.closed" equals="true"/></objects>
        <objects class="org.apache.catalina.loader.WebappClassLoaderBase">
          <where field="state" equals="STOPPED"/>
        </objects>
        <retained-objects><ref set="registries"/></retained-objects>
        <and>
          <ref set="context-loaders"/>
          <retained-objects>
            <or><ref set="registries"/><ref set="platform-threads"/></or>
          </retained-objects>
        </and>
      </or>
    </and>
  </set>

  <!-- What the JDK makes for code that it generates goes when its user does. -->
  <set name="loaders-of-the-jdk" report="false">
    <and>
      <objects class="java.lang.ClassLoader" loader="bootstrap"/>
      <not><objects class="java.net.*URLClassLoader" subclasses="false"/></not>
      <not><objects class="jdk.internal.loader.Loader" subclasses="false"/></not>
    </and>
  </set>

  <set name="registries" report="false">
    <or>
      <objects class="java.lang.ThreadLocal$ThreadLocalMap"/>
      <!-- A thread inherits one from the code that starts it. -->
      <objects class="java.security.AccessControlContext"/>
      <!-- A shutdown hook is a thread that has not started. -->
      <objects class="java.lang.Thread"><where field="threadStatus" equals="0"/></objects>
      <objects class="java.lang.Thread"><where field="holder.threadStatus" equals="0"/></objects>
      <objects class="java.lang.ClassValue$ClassValueMap"/>
      <objects class="java.sql.DriverInfo"/>
      <objects class="sun.security.jca.ProviderConfig"/>
      <objects class="com.sun.jmx.mbeanserver.NamedObject"/>
      <objects class="java.util.logging.Logger"/>
      <objects class="java.util.Properties"/>
      <objects class="sun.management.NotificationEmitterSupport$ListenerInfo"/>
      <objects class="javax.management.NotificationBroadcasterSupport$ListenerInfo"/>
      <!-- What is made to be left with the JDK, unless it is the application's, which may hold its plugins. -->
      <and>
        <or>
          <objects class="java.lang.Thread$UncaughtExceptionHandler"/>
          <objects class="java.net.Authenticator"/>
          <objects class="java.net.CookieHandler"/>
          <objects class="java.net.ProxySelector"/>
          <objects class="java.util.TimerTask"/>
        </or>
        <not><or><objects class="*" loader="bootstrap"/><objects class="*" loader="*$AppClassLoader"/></or></not>
      </and>
    </or>
  </set>

  <set name="context-loaders" report="false">
    <reachable-objects>
      <from><objects class="java.lang.Thread"/></from>
      <object-filter><objects class="java.lang.ClassLoader"/></object-filter>
      <field-filter>
        <class name="java.lang.Thread"><allowed field="contextClassLoader"/></class>
        <class name="java.lang.ClassLoader"><allowed field="parent"/></class>
      </field-filter>
    </reachable-objects>
  </set>

  <!-- A parked virtual thread holds its own frames, and so the code that it runs. -->
  <set name="platform-threads" report="false">
    <and>
      <objects class="java.lang.Thread"/>
      <not><objects class="java.lang.VirtualThread"/></not>
    </and>
  </set>

<!--
  Values that a thread keeps for a ThreadLocal that the program has dropped. Nobody can read or remove them, and
  the thread clears them only by chance.

  Until the next collection the member is the dropped ThreadLocal. From then on it is each entry that it leaves.
-->
  <set name="stale-thread-locals" description="Values that threads keep for a ThreadLocal that is gone."
       max-objects="0" warnings="false">
    <or>
      <and>
        <ref set="filled-entries"/>
        <objects class="java.lang.ThreadLocal$ThreadLocalMap$Entry"><where field="referent" equals="null"/></objects>
      </and>
      <reachable-objects>
        <from><ref set="filled-entries"/></from>
        <object-filter>
          <and>
            <objects class="java.lang.ThreadLocal"/>
            <weak-soft-reachable/>
            <not><ref set="softly-held"/></not>
          </and>
        </object-filter>
        <field-filter>
          <class name="java.lang.Object"><allowed field="referent"/></class>
        </field-filter>
      </reachable-objects>
    </or>
  </set>

  <set name="filled-entries" report="false">
    <and>
      <objects class="java.lang.ThreadLocal$ThreadLocalMap$Entry"><where field="value" not-equals="null"/></objects>
      <strong-reachable/>
    </and>
  </set>

  <!-- A ThreadLocal in a soft cache can still be used. -->
  <set name="softly-held" report="false">
    <reachable-objects>
      <from><and><objects class="java.lang.ref.SoftReference"/><strong-reachable/></and></from>
      <object-filter><weak-soft-reachable/></object-filter>
      <field-filter>
        <class name="java.lang.ref.WeakReference"><forbidden field="referent"/></class>
      </field-filter>
    </reachable-objects>
  </set>

<!--
  Threads that have ended, and that the program still keeps.

  Threads pile up in collections and arrays. One does not count if a static field or a local variable holds it,
  by itself, in a Timer, or through nothing but fields of the program's own classes.
-->
  <set name="terminated-threads" description="Threads that are kept after they have ended."
       max-objects="0" warnings="false">
    <and>
      <ref set="ended-threads"/>
      <strong-reachable/>
      <not><ref set="threads-in-variables"/></not>
    </and>
  </set>

  <set name="ended-threads" report="false">
    <or>
      <!-- Up to JDK 18, and from 19 on. -->
      <objects class="java.lang.Thread"><where field="threadStatus" equals="2"/></objects>
      <objects class="java.lang.Thread"><where field="holder.threadStatus" equals="2"/></objects>
      <objects class="java.lang.VirtualThread"><where field="state" equals="99"/></objects>
    </or>
  </set>

  <set name="threads-in-variables" report="false">
    <reachable-objects>
      <from><or><objects class="java.lang.Class"/><roots/></or></from>
      <object-filter>
        <or>
          <ref set="ended-threads"/>
          <objects class="java.util.Timer"/>
          <not><or><objects class="*" loader="bootstrap"/><objects class="*[]"/></or></not>
        </or>
      </object-filter>
      <field-filter>
        <!-- Allowing one field closes the others. -->
        <class name="java.lang.Thread"><allowed field="name"/></class>
      </field-filter>
    </reachable-objects>
  </set>

<!--
  Executors that were shut down and have finished, and that the program still keeps.

  Executors pile up in collections and arrays. One does not count if a static field or a local variable holds it,
  by itself or through nothing but fields of the program's own classes.
-->
  <set name="shut-down-executors" description="Executors that are kept after they were shut down."
       max-objects="0" warnings="false">
    <and>
      <ref set="finished-executors"/>
      <strong-reachable/>
      <not><ref set="executors-in-variables"/></not>
      <!-- A cleaner holds a dropped single-thread executor until the next collection. -->
      <not><retained-objects><objects class="jdk.internal.ref.PhantomCleanable"/></retained-objects></not>
    </and>
  </set>

  <set name="finished-executors" report="false">
    <or>
      <!-- ThreadPoolExecutor, and the copies that servers have of it, in the state TERMINATED: 3 * 2^29. -->
      <objects class="java.util.concurrent.ExecutorService"><where field="ctl.value" at-least="1610612736"/></objects>
      <!-- On JDK 8, up to 18, and from 19 on. -->
      <objects class="java.util.concurrent.ForkJoinPool"><where field="runState" at-most="-1"/></objects>
      <objects class="java.util.concurrent.ForkJoinPool"><where field="mode" at-most="-1"/></objects>
      <objects class="java.util.concurrent.ForkJoinPool"><where field="container.closed" equals="true"/></objects>
      <objects class="java.util.concurrent.ThreadPerTaskExecutor"><where field="state" equals="2"/></objects>
    </or>
  </set>

  <set name="executors-in-variables" report="false">
    <reachable-objects>
      <from><or><objects class="java.lang.Class"/><roots/></or></from>
      <object-filter>
        <or>
          <objects class="java.util.concurrent.ExecutorService"/>
          <not><or><objects class="*" loader="bootstrap"/><objects class="*[]"/></or></not>
        </or>
      </object-filter>
      <field-filter>
        <!-- The field in which the wrappers that Executors makes hold the real one. -->
        <class name="java.util.concurrent.ExecutorService"><allowed field="e"/></class>
      </field-filter>
    </reachable-objects>
  </set>

<!--
  Objects that the collector has queued for finalization, and that the finalizer thread has not got to.

  A short queue is normal just after a collection, hence the budget. Garbage that no collection has found yet
  is not in the queue, and does not count.
-->
  <set name="finalizer-backlog" description="Objects that wait in line for the finalizer thread."
       max-objects="100" max-retained-bytes="10M" warnings="false">
    <reachable-objects>
      <from><ref set="queued-finalizers"/></from>
      <object-filter><pending-finalization/></object-filter>
      <field-filter>
        <class name="java.lang.Object"><allowed field="referent"/></class>
      </field-filter>
    </reachable-objects>
  </set>

  <set name="queued-finalizers" report="false">
    <reachable-objects>
      <from><objects class="java.lang.ref.ReferenceQueue"/></from>
      <object-filter><objects class="java.lang.ref.Finalizer"/></object-filter>
      <field-filter>
        <class name="java.lang.ref.ReferenceQueue"><allowed field="head"/></class>
        <!-- Not Finalizer's own field of that name, which links all finalizable objects. -->
        <class name="java.lang.ref.Reference"><allowed field="next"/></class>
      </field-filter>
    </reachable-objects>
  </set>
</sets>

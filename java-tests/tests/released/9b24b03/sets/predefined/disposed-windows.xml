<?xml version="1.0" encoding="UTF-8"?>
<!--
  Windows that were shown and then disposed, and that the program still keeps.

  AWT and Swing remember what had the focus last, or was painted last. That is one window at a time, so what only
  those records hold does not count.
-->
<sets>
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
</sets>

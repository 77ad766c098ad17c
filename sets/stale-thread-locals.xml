<?xml version="1.0" encoding="UTF-8"?>
<!--
  Values that a thread keeps for a ThreadLocal that the program has dropped. Nobody can read or remove them, and
  the thread clears them only by chance.

  Until the next collection the member is the dropped ThreadLocal. From then on it is each entry that it leaves.
-->
<sets>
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
      <!-- Many libraries leave a flag or a counter behind, which keeps nothing else alive. -->
      <not>
        <or>
          <objects class="java.lang.ThreadLocal$ThreadLocalMap$Entry">
            <where field="value" instance-of="java.lang.Boolean"/>
          </objects>
          <objects class="java.lang.ThreadLocal$ThreadLocalMap$Entry">
            <where field="value" instance-of="java.lang.Integer"/>
          </objects>
        </or>
      </not>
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
</sets>

<?xml version="1.0" encoding="UTF-8"?>
<!--
  Threads that have ended, and that the program still keeps.

  Threads pile up in collections and arrays. One does not count if a static field or a local variable holds it,
  by itself, in a Timer, or through nothing but fields of the program's own classes.
-->
<sets>
  <set name="terminated-threads" description="Threads that are kept after they have ended."
       max-objects="0" warnings="false">
    <and>
      <ref set="ended-threads"/>
      <strong-reachable/>
      <not><ref set="threads-in-variables"/></not>
      <!-- A pool never lets go of its last workers. If pools pile up, shut-down-executors has them. -->
      <not>
        <and>
          <objects class="java.util.concurrent.ForkJoinWorkerThread"/>
          <retained-objects><objects class="java.util.concurrent.ForkJoinPool$WorkQueue"/></retained-objects>
        </and>
      </not>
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
</sets>

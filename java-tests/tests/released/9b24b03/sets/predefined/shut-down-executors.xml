<?xml version="1.0" encoding="UTF-8"?>
<!--
  Executors that were shut down and have finished, and that the program still keeps.

  Executors pile up in collections and arrays. One does not count if a static field or a local variable holds it,
  by itself or through nothing but fields of the program's own classes.
-->
<sets>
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
</sets>

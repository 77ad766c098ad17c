<?xml version="1.0" encoding="UTF-8"?>
<!--
  Objects that the collector has queued for finalization, and that the finalizer thread has not got to.

  A short queue is normal just after a collection, hence the budget. Garbage that no collection has found yet
  is not in the queue, and does not count.
-->
<sets>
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

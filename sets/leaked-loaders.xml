<?xml version="1.0" encoding="UTF-8"?>
<!--
  Class loaders that should be gone. Each keeps all its classes and all that their static fields hold.

  A loader counts if it was closed or stopped, or if the program has let go of it and only the JDK's own data or a
  cache by class still leads to it. One that is open and whose code a thread is running is in use.
-->
<sets>
  <set name="leaked-loaders" max-objects="0" warnings="false"
       description="Class loaders that are closed or stopped, or that only the JDK or a cache keeps.">
    <and>
      <objects class="java.lang.ClassLoader"/>
      <strong-reachable/>
      <not><ref set="loaders-of-the-jdk"/></not>
      <or>
        <objects class="java.net.URLClassLoader"><where field="ucp.closed" equals="true"/></objects>
        <objects class="org.apache.catalina.loader.WebappClassLoaderBase">
          <where field="state" equals="STOPPED"/>
        </objects>
        <abandoned-loaders/>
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
</sets>

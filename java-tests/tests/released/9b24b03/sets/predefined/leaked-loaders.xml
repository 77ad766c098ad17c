<?xml version="1.0" encoding="UTF-8"?>
<!--
  Class loaders that should be gone. Each keeps all its classes and all that their static fields hold.

  A loader counts if it was closed or stopped, or if nothing keeps it but a thread's context loader, a
  thread-local or one of the JDK's registries. One that is open and whose code a thread is running is in use.
-->
<sets>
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
</sets>

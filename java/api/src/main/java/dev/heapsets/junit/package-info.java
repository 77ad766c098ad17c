/** The JUnit Jupiter extension. */
package dev.heapsets.junit;

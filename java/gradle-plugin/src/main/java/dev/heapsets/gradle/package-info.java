/** The Gradle plugin. */
package dev.heapsets.gradle;

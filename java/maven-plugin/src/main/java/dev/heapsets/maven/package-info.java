/** The Maven plugin. */
package dev.heapsets.maven;

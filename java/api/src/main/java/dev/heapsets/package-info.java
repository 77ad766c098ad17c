/** Memory tests that give an exact verdict and show what holds a leak. Start at {@link dev.heapsets.HeapSets}. */
package dev.heapsets;

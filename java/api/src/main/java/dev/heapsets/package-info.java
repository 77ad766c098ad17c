/** Memory tests with an exact verdict and the holder's name. Start at {@link dev.heapsets.HeapSets}. */
package dev.heapsets;

/** The annotation {@code @NoLeaks}, with its JUnit Jupiter extension and its JUnit 4 rule. */
package dev.heapsets.junit;

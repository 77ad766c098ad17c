/** The TestNG listener. */
package dev.heapsets.testng;

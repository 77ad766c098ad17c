/** What the API and the build plugins share. It is not for users, and may change in any release. */
package dev.heapsets.internal;

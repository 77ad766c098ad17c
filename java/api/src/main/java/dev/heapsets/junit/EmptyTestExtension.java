package dev.heapsets.junit;

import org.junit.jupiter.api.extension.Extension;

/** The class file that {@link OldJupiter} defines under another name. */
final class EmptyTestExtension implements Extension {}

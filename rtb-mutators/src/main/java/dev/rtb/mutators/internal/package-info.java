/**
 * The built-in mutators. They are found by {@link java.util.ServiceLoader} and driven by the config
 * alone: nothing here is supported API, and classes are public only so that they can be loaded.
 */
@NullMarked
package dev.rtb.mutators.internal;

import org.jspecify.annotations.NullMarked;

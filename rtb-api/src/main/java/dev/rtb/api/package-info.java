/**
 * The SPI for adapting Pods. Implement {@link dev.rtb.api.PodMutator} and name the class in {@code
 * META-INF/services/dev.rtb.api.PodMutator}; the framework implements the other interfaces.
 */
@NullMarked
package dev.rtb.api;

import org.jspecify.annotations.NullMarked;

/** Measures the shipped distributions beside their peers. See docs/performance.md. */
@NullMarked
package dev.rtb.benchmarks;

import org.jspecify.annotations.NullMarked;

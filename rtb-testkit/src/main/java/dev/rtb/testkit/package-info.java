/**
 * Test support for mutators and operators: {@link dev.rtb.testkit.ControlPlane} runs a real API
 * server, and {@code MutatorTester} checks a mutator with no cluster at all.
 */
@NullMarked
package dev.rtb.testkit;

import org.jspecify.annotations.NullMarked;

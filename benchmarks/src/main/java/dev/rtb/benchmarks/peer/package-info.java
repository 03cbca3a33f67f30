/** The other contenders. They run in processes of their own, and use nothing of RTB's. */
@NullMarked
package dev.rtb.benchmarks.peer;

import org.jspecify.annotations.NullMarked;

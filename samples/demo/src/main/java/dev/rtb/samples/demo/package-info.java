/** Tours of the sample applications, each run as its own process against real servers. */
@NullMarked
package dev.rtb.samples.demo;

import org.jspecify.annotations.NullMarked;

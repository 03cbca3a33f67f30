/** A Spring Boot application that hosts the webhook. The wiring is in {@code application.yaml}. */
@NullMarked
package dev.rtb.samples.springhost;

import org.jspecify.annotations.NullMarked;

/** A GraphQL service that stores runtimes' Installer overrides and applies them. */
@NullMarked
package dev.rtb.samples.provisioner;

import org.jspecify.annotations.NullMarked;

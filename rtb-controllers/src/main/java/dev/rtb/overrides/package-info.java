/** Helm value overrides for the Kyma Installer: their rules, their precedence and their objects. */
@NullMarked
package dev.rtb.overrides;

import org.jspecify.annotations.NullMarked;

/** Gives a monitoring agent the credentials for OpenShift's etcd metrics. */
@NullMarked
package dev.rtb.samples.etcd;

import org.jspecify.annotations.NullMarked;

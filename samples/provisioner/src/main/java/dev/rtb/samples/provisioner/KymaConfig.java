package dev.rtb.samples.provisioner;

import dev.rtb.overrides.InstallerOverrides;
import java.util.List;

/** A valid config, as a mutation gave it. */
record KymaConfig(String version, List<String> modules, InstallerOverrides overrides) {}

package dev.rtb.housekeeper;

import java.time.Duration;
import java.util.function.BooleanSupplier;

/** The limits on eviction, which {@link Housekeeper.Builder} describes. */
record EvictionPolicy(
    BooleanSupplier webhookReady,
    int perRun,
    Duration minimumAge,
    Duration backOff,
    Duration replacementTimeout) {}

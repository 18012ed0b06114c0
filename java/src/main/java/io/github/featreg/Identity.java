package io.github.featreg;

import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;

/** What a router says of itself. The registry checks it. */
final class Identity {
    final String name;
    final Map<String, String> labels;
    final String version;
    final boolean readsTables;
    final boolean readsSets;

    Identity(String name, Map<String, String> labels, String version, boolean readsTables, boolean readsSets) {
        this.name = name;
        this.labels = Collections.unmodifiableMap(new TreeMap<>(labels));
        this.version = version;
        this.readsTables = readsTables;
        this.readsSets = readsSets;
    }
}

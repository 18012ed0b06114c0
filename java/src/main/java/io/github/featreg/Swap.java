package io.github.featreg;

import static java.util.stream.Collectors.toList;

import java.util.List;

/** Turns a sampled id into the one that a change would read. docs/replay-vectors.json has its cases. */
final class Swap {
    private final Affixes strip;
    private final Affixes add;
    private final List<Affixes> skip;

    Swap(RawJson sample) {
        strip = new Affixes(sample.get("strip"));
        add = new Affixes(sample.get("add"));
        skip = sample.get("skip").elements().stream().map(Affixes::new).collect(toList());
    }

    /** Returns null for an id that is not one of the sample's. */
    String apply(String id) {
        if (!strip.surround(id) || skip.stream().anyMatch(other -> other.surround(id))) {
            return null;
        }
        return add.prefix + id.substring(strip.prefix.length(), id.length() - strip.suffix.length()) + add.suffix;
    }

    private static final class Affixes {
        final String prefix;
        final String suffix;

        Affixes(RawJson json) {
            prefix = textOrEmpty(json.get("prefix"));
            suffix = textOrEmpty(json.get("suffix"));
        }

        private static String textOrEmpty(RawJson json) {
            return json.isNull() ? "" : json.text();
        }

        boolean surround(String id) {
            return id.length() > prefix.length() + suffix.length() && id.startsWith(prefix) && id.endsWith(suffix);
        }
    }
}

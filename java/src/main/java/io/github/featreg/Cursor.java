package io.github.featreg;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Names a state of the catalog. Its digest covers secrets, so it is never logged. */
final class Cursor {
    private static final Pattern FORM = Pattern.compile("(\\d{1,19})-([0-9a-f]{16})(?:-c(\\d{1,19}))?(?:-s)?");

    final String text;
    final long revision;
    final long digest;
    /** The change that is on top of the revision, or 0. */
    final long canary;

    Cursor(String text) {
        Matcher parts = FORM.matcher(String.valueOf(text));
        if (!parts.matches()) {
            throw RawJson.malformed();
        }
        this.text = text;
        this.revision = Long.parseLong(parts.group(1));
        this.digest = Long.parseUnsignedLong(parts.group(2), 16);
        this.canary = parts.group(3) == null ? 0 : Long.parseLong(parts.group(3));
    }

    @Override
    public String toString() {
        return "revision " + revision + (canary == 0 ? "" : " with the canary of change " + canary);
    }
}

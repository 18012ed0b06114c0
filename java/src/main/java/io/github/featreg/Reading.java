package io.github.featreg;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Base64;
import java.util.Objects;
import java.util.regex.Pattern;

/** One read of one id, in a replay. */
final class Reading {
    static final Reading MISSING = new Reading(null, null);
    static final Reading FAILED = new Reading(null, "store");
    static final Reading NO_CLIENT_FILE = new Reading(null, "client_file");

    /** A longer value is kept as its hash. */
    private static final int MAX_KEPT_CHARS = 64;
    /** Double.parseDouble alone would also take "2d" and " 2". */
    private static final Pattern NUMBER = Pattern.compile("[+-]?(\\d+\\.?\\d*|\\.\\d+)([eE][+-]?\\d+)?");

    private final String value;
    /** The protocol's word for why the read failed, or null. */
    final String cause;

    private Reading(String value, String cause) {
        this.value = value;
        this.cause = cause;
    }

    /** A null value is a miss. */
    static Reading of(String value) {
        if (value == null) {
            return MISSING;
        }
        if (value.length() <= MAX_KEPT_CHARS) {
            return new Reading(value, null);
        }
        return new Reading(Base64.getEncoder().encodeToString(Sha256.of(value.getBytes(UTF_8))), null);
    }

    boolean isFound() {
        return value != null;
    }

    boolean isFailed() {
        return cause != null;
    }

    boolean hasSameValueAs(Reading other) {
        return Objects.equals(value, other.value);
    }

    /** Returns NaN unless the value is a finite number. */
    double number() {
        if (value == null || !NUMBER.matcher(value).matches()) {
            return Double.NaN;
        }
        double number = Double.parseDouble(value);
        return Double.isInfinite(number) ? Double.NaN : number;
    }
}

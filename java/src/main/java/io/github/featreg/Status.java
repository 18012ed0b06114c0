package io.github.featreg;

/** What a router serves, and what it will not. Any field may be null. */
final class Status {
    final Catalog serving;
    final Cursor refused;
    final String reason;

    Status(Catalog serving, Cursor refused, String reason) {
        this.serving = serving;
        this.refused = refused;
        this.reason = reason;
    }

    /** Returns the change whose canary it serves, or 0. */
    long canary() {
        return serving == null ? 0 : serving.cursor.canary;
    }
}

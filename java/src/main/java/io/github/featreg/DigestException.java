package io.github.featreg;

import java.io.IOException;

/** A snapshot or a delta that does not add up to its cursor. */
final class DigestException extends IOException {
    private static final long serialVersionUID = 1;

    final transient Cursor cursor;

    DigestException(Cursor cursor) {
        super("the rows of " + cursor + " do not add up to their digest; does something on the way rewrite JSON?");
        this.cursor = cursor;
    }
}

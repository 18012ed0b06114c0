package io.github.featreg;

/** What a change does to one id's value. The protocol calls it a class. */
enum Effect {
    SAME,
    EMPTY,
    MOVING,
    CHANGED,
    LOST,
    GAINED,
    FAILED,
    UNREAD;

    /** Compares one read without the change and one with it. */
    static Effect of(Reading before, Reading after) {
        if (!before.isFound() && after.isFound()) {
            return GAINED;
        }
        if (before.isFailed()) {
            return UNREAD;
        }
        if (after.isFailed()) {
            return FAILED;
        }
        if (!before.isFound()) {
            return EMPTY;
        }
        if (!after.isFound()) {
            return LOST;
        }
        return before.hasSameValueAs(after) ? SAME : CHANGED;
    }
}

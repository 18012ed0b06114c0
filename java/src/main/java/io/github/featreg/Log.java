package io.github.featreg;

import java.util.logging.Level;
import java.util.logging.Logger;

/** The library's log. */
final class Log {
    static final Logger LOGGER = Logger.getLogger("io.github.featreg");

    private Log() {}

    /** Logs the class and stack of an exception from the site's code. Its text may quote a secret, key or value. */
    static void withoutText(Level level, String message, Throwable thrown) {
        Throwable shown = new Throwable(thrown.getClass().getName());
        shown.setStackTrace(thrown.getStackTrace());
        LOGGER.log(level, message, shown);
    }
}

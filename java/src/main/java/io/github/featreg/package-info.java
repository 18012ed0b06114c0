/**
 * Connects a Java router, or an app that calls one, to featreg. Start at {@link io.github.featreg.Featreg}.
 *
 * <p>The library logs to {@code java.util.logging} as {@code io.github.featreg}. No log record and no
 * {@code toString} holds a token, a row's settings, a key or a value. An argument may be null only where it says so.
 */
package io.github.featreg;

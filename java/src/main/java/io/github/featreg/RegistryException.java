package io.github.featreg;

import com.google.gson.JsonParseException;
import java.io.IOException;
import java.util.concurrent.TimeUnit;

/** An answer whose status is no success. */
final class RegistryException extends IOException {
    static final int NOT_FOUND = 404;
    static final int GONE = 410;
    static final int TOO_LARGE = 413;
    static final int INVALID = 422;

    private static final long serialVersionUID = 1;
    private static final int MAX_RETRY_AFTER_SECONDS = 60;

    final int status;
    final long retryAfterMillis;

    RegistryException(int status, byte[] problem, int retryAfterSeconds) {
        super("featreg answered " + status + detailOf(problem));
        this.status = status;
        int seconds = Math.max(0, Math.min(retryAfterSeconds, MAX_RETRY_AFTER_SECONDS));
        this.retryAfterMillis = TimeUnit.SECONDS.toMillis(seconds);
    }

    /** Quotes featreg's own words only. A proxy's page may repeat the request, with its token. */
    private static String detailOf(byte[] problem) {
        try {
            String detail = RawJson.of(problem).get("detail").text();
            return detail == null ? "" : ": " + detail;
        } catch (JsonParseException e) {
            return "";
        }
    }
}

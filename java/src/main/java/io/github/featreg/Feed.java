package io.github.featreg;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.StringJoiner;

/** The feed's two requests, in one router's name. */
final class Feed {
    /** A connection that is quiet for longer is dead. */
    static final int TIMEOUT_MILLIS = 45_000;

    private final Registry registry;
    private final Identity router;

    Feed(Registry registry, Identity router) {
        this.registry = registry;
        this.router = router;
    }

    /** Fetches the catalog. If held, which may be null, is still current, it returns that. */
    Catalog snapshot(Catalog held, int timeoutMillis) throws IOException, InterruptedException {
        Map<String, String> headers = headers();
        if (held != null) {
            headers.put("If-None-Match", "W/\"" + held.cursor.text + "\"");
        }
        byte[] snapshot = registry.get("/feed/snapshot" + query(), headers, timeoutMillis);
        return snapshot == null && held != null ? held : Catalog.ofSnapshot(snapshot);
    }

    /** Waits for a delta, and returns null if none came. It long-polls, which no proxy holds back. */
    byte[] watch(Cursor after, long waitSeconds) throws IOException, InterruptedException {
        StringJoiner query = query().add("after=" + after.text).add("wait=" + waitSeconds + "s");
        return registry.get("/feed/watch" + query, headers(), TIMEOUT_MILLIS);
    }

    private StringJoiner query() {
        StringJoiner query = new StringJoiner("&", "?", "").setEmptyValue("");
        if (router.readsTables) {
            return query; // a router without a name is never sent a canary
        }
        query.add("router=" + Registry.escape(router.name));
        router.labels.forEach((key, value) -> query.add("label=" + Registry.escape(key + "=" + value)));
        return query;
    }

    private Map<String, String> headers() {
        Map<String, String> headers = new HashMap<>();
        if (router.readsSets) {
            headers.put("Featreg-Sets", "true");
        }
        return headers;
    }
}

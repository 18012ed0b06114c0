package io.github.featreg;

import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URISyntaxException;

/** A registry's address and token. Its errors quote neither, since the two are easily swapped. */
final class Endpoint {
    private final String api;
    private final String token;

    Endpoint(String url, String token) {
        if (url == null || !isPlainHttp(url)) {
            throw new IllegalArgumentException("featreg's URL must be like https://host/path, with no user or query");
        }
        if (token == null || !token.trim().matches("\\p{Graph}+")) {
            throw new IllegalArgumentException("the token is missing, or has characters that no token has");
        }
        this.api = url.replaceAll("/+$", "") + "/api/v1";
        this.token = token.trim();
    }

    private static boolean isPlainHttp(String url) {
        URI uri;
        try {
            uri = new URI(url);
        } catch (URISyntaxException e) {
            return false;
        }
        boolean isHttp = "http".equals(uri.getScheme()) || "https".equals(uri.getScheme());
        boolean hasHostAlone = uri.getRawAuthority() != null && !uri.getRawAuthority().contains("@");
        return isHttp && hasHostAlone && uri.getRawQuery() == null && uri.getRawFragment() == null;
    }

    HttpURLConnection open(String path) throws IOException {
        HttpURLConnection call = (HttpURLConnection) URI.create(api + path).toURL().openConnection();
        call.setRequestProperty("Authorization", "Bearer " + token);
        call.setRequestProperty("Accept", "application/json");
        call.setRequestProperty("Accept-Encoding", "gzip");
        call.setInstanceFollowRedirects(false); // the token goes to this address alone
        call.setUseCaches(false);
        return call;
    }
}

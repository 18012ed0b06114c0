package io.github.featreg;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.JsonParseException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * An immutable row of one of the three tables, with all of its columns, secrets included. It reads like a row of a
 * {@code ResultSet}. Each call parses the row, so copy what a hot path needs.
 */
public final class Row {
    private final Kind kind;
    private final byte[] json;
    private final long id;
    private final long digest;

    Row(Kind kind, RawJson row) {
        this.kind = kind;
        this.json = row.copyBytes();
        this.id = row.get(kind.idColumn).number();
        this.digest = ByteBuffer.wrap(Sha256.of(kind.singular.getBytes(UTF_8), json)).getLong();
    }

    /**
     * Returns the row's key.
     *
     * @return its {@code source_id}, {@code feature_id} or {@code register_id}
     */
    public long id() {
        return id;
    }

    /**
     * Returns a column as text. A JSON column comes as its JSON, and bytes that are not UTF-8 as
     * <code>{"base64":"..."}</code>.
     *
     * @param column its name, in any case
     * @return its text, or null if it is NULL or the table lacks it
     */
    public String getString(String column) {
        return get(column).text();
    }

    /**
     * Returns a column as an exact whole number.
     *
     * @param column its name, in any case
     * @return its number, or 0 if it is NULL or the table lacks it
     * @throws IllegalArgumentException if it holds something else
     */
    public long getLong(String column) {
        try {
            return get(column).number();
        } catch (JsonParseException e) {
            throw new IllegalArgumentException(column + " of " + this + " is not a whole number", e);
        }
    }

    RawJson get(String column) {
        return RawJson.of(json).get(column);
    }

    /** Returns the row's share of a catalog's digest. */
    long digest() {
        return digest;
    }

    void writeTo(OutputStream out) throws IOException {
        out.write(json);
    }

    /** Rows are equal if they are of one table, and all their columns are written alike. */
    @Override
    public boolean equals(Object other) {
        return other instanceof Row && kind == ((Row) other).kind && Arrays.equals(json, ((Row) other).json);
    }

    @Override
    public int hashCode() {
        return Long.hashCode(digest);
    }

    /** Names the row, and shows none of its contents. */
    @Override
    public String toString() {
        return kind.singular + " " + id;
    }
}

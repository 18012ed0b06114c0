package io.github.featreg;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.Gson;
import com.google.gson.JsonParseException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * A JSON value as the bytes that were sent. The digest is taken over those, and Gson cannot give them back. It only
 * finds where values begin and end. Its errors quote nothing, because rows hold secrets.
 */
final class RawJson {
    /** A site may pin a Gson from before 2.8.6, which lacks JsonParser.parseString. */
    private static final Gson GSON = new Gson();
    private static final RawJson NULL = of("null".getBytes(UTF_8));

    private final byte[] data;
    private final int start;
    private final int end;

    private RawJson(byte[] data, int start) {
        this.data = data;
        this.start = skipBlanks(start);
        this.end = endOfValue(this.start);
    }

    static RawJson of(byte[] data) {
        if (data == null) {
            throw malformed();
        }
        return new RawJson(data, 0);
    }

    static JsonParseException malformed() {
        return new JsonParseException("that is not JSON from featreg's feed");
    }

    boolean isNull() {
        return data[start] == 'n';
    }

    /** Returns an object's member, whatever the case of its name. One that is absent reads as JSON's null. */
    RawJson get(String name) {
        List<RawJson> parts = parts('{');
        for (int i = 0; i + 1 < parts.size(); i += 2) {
            if (name.equalsIgnoreCase(parts.get(i).text())) {
                return parts.get(i + 1);
            }
        }
        return NULL;
    }

    /** Returns an array's elements. JSON's null has none. */
    List<RawJson> elements() {
        return parts('[');
    }

    /** Returns a string's contents, null for JSON's null, and any other value as it was written. */
    String text() {
        if (isNull()) {
            return null;
        }
        String written = new String(data, start, end - start, UTF_8);
        if (data[start] != '"') {
            return written;
        }
        if (written.indexOf('\\') < 0) {
            return written.substring(1, written.length() - 1);
        }
        try {
            return GSON.fromJson(written, String.class);
        } catch (JsonParseException | NumberFormatException e) {
            throw malformed();
        }
    }

    /** Reads a whole number, written as a number or as a string. JSON's null is 0. */
    long number() {
        try {
            return isNull() ? 0 : Long.parseLong(text());
        } catch (NumberFormatException e) {
            throw malformed();
        }
    }

    byte[] copyBytes() {
        return Arrays.copyOfRange(data, start, end);
    }

    /** Returns an array's elements, or an object's names and values in turn. */
    private List<RawJson> parts(char opening) {
        List<RawJson> parts = new ArrayList<>();
        if (isNull()) {
            return parts;
        }
        if (data[start] != opening) {
            throw malformed();
        }
        int position = skipBlanks(start + 1);
        while (position < end - 1) {
            RawJson part = new RawJson(data, position);
            parts.add(part);
            position = skipBlanks(part.end) + 1; // past a comma, a colon or the closing bracket
        }
        return parts;
    }

    private int endOfValue(int from) {
        byte first = byteAt(from);
        if (first == '"') {
            return endOfString(from);
        }
        if (first == '{' || first == '[') {
            return endOfBrackets(from);
        }
        int position = from;
        while (position < data.length && ",:]} \t\r\n".indexOf(data[position]) < 0) {
            position++;
        }
        if (position == from) {
            throw malformed();
        }
        return position;
    }

    private int endOfString(int from) {
        int position = from + 1;
        while (byteAt(position) != '"') {
            position += data[position] == '\\' ? 2 : 1;
        }
        return position + 1;
    }

    private int endOfBrackets(int from) {
        int position = from;
        int depth = 0;
        do {
            byte next = byteAt(position);
            if (next == '{' || next == '[') {
                depth++;
            } else if (next == '}' || next == ']') {
                depth--;
            }
            position = next == '"' ? endOfString(position) : position + 1;
        } while (depth > 0);
        return position;
    }

    private int skipBlanks(int from) {
        int position = from;
        while (" \t\r\n".indexOf(byteAt(position)) >= 0) {
            position++;
        }
        return position;
    }

    private byte byteAt(int position) {
        if (position >= data.length) {
            throw malformed();
        }
        return data[position];
    }
}

package example;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toList;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Reads hashes from one Redis server, in a pipeline. It stands where a site has Redisson, and needs no library. */
final class RedisSource implements FeatureSource {
    private static final int TIMEOUT_MILLIS = 5_000;

    private final String host;
    private final int port;
    private final Queue<Socket> idle = new ConcurrentLinkedQueue<>();

    RedisSource(String host, int port) {
        this.host = host;
        this.port = port;
    }

    @Override
    public List<Map<Long, String>> read(List<String> ids, List<Feature> features) throws IOException {
        List<Feature> readable = features.stream().filter(feature -> feature.field != null).collect(toList());
        if (readable.isEmpty()) {
            return Collections.nCopies(ids.size(), Collections.emptyMap());
        }
        Socket socket = idle.poll();
        try {
            if (socket == null) {
                socket = new Socket();
                socket.setSoTimeout(TIMEOUT_MILLIS);
                socket.setTcpNoDelay(true);
                socket.connect(new InetSocketAddress(host, port), TIMEOUT_MILLIS);
            }
            commands(ids, readable).writeTo(socket.getOutputStream());
            DataInputStream replies = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
            List<Map<Long, String>> rows = new ArrayList<>();
            while (rows.size() < ids.size()) {
                rows.add(readHash(replies, readable));
            }
            idle.add(socket);
            return rows;
        } catch (IOException e) {
            socket.close();
            throw e;
        }
    }

    private static ByteArrayOutputStream commands(List<String> ids, List<Feature> features) throws IOException {
        byte[] command = ("*" + (features.size() + 2) + "\r\n$5\r\nHMGET\r\n").getBytes(UTF_8);
        ByteArrayOutputStream fields = new ByteArrayOutputStream();
        for (Feature feature : features) {
            fields.write(argument(feature.field));
        }
        ByteArrayOutputStream commands = new ByteArrayOutputStream();
        for (String id : ids) {
            commands.write(command);
            commands.write(argument(id));
            fields.writeTo(commands);
        }
        return commands;
    }

    private static byte[] argument(String text) {
        return ("$" + text.getBytes(UTF_8).length + "\r\n" + text + "\r\n").getBytes(UTF_8);
    }

    private static Map<Long, String> readHash(DataInputStream replies, List<Feature> features) throws IOException {
        readLength(replies, '*');
        Map<Long, String> values = new HashMap<>();
        for (Feature feature : features) {
            int length = readLength(replies, '$');
            if (length >= 0) {
                byte[] line = new byte[length + 2];
                replies.readFully(line);
                values.put(feature.id, new String(line, 0, length, UTF_8));
            }
        }
        return values;
    }

    /** Reads a line such as "$12" or "$-1". */
    private static int readLength(DataInputStream replies, char type) throws IOException {
        if (replies.readByte() != type) {
            throw new IOException("Redis refused the read");
        }
        int length = 0;
        boolean isNil = false;
        for (byte next = replies.readByte(); next != '\r'; next = replies.readByte()) {
            isNil |= next == '-';
            length = 10 * length + next - '0';
        }
        replies.readByte();
        return isNil ? -1 : length;
    }
}

package fatwood;

import java.io.File;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.SparkConf;

/** Has fatwood-node make the environment for this JVM, and hold it for as long as this object's process runs. */
final class NodeSetUp {
    interface Listener {
        /** The kind is "ask", "event" or "note". Only the first is answered. */
        byte[] hear(String kind, String text) throws Exception;
    }

    private final File launcherFolder;
    private final NodeProcess node;
    final List<File> jars = new ArrayList<>();

    NodeSetUp(File launcherFolder, SparkConf conf, String role) throws IOException {
        this.launcherFolder = launcherFolder;
        // With no locale, Java would pass a question mark for each letter that is not ASCII.
        String store = URLEncoder.encode(conf.get(Settings.STORE, ""), "UTF-8").replace("+", "%20");
        node = new NodeProcess(
            launcherFolder, "serve", launcherFolder.getPath(), store, conf.get(Settings.STORE_LIMIT, ""), role);
    }

    /** Returns null when the environment is ready and its jars are loadable, else why it is not. */
    String finish(Listener listener) throws Exception {
        for (String line = node.readLine(); line != null; line = node.readLine()) {
            String[] parts = line.split(" ", 2);
            switch (parts[0]) {
                case "ready":
                    return null;
                case "failed":
                    return parts[1];
                case "ask":
                    answer(listener, parts[1]);
                    break;
                case "event":
                case "note":
                    listener.hear(parts[0], parts[1]);
                    break;
                case "jar":
                    File jar = launcherFolder.toPath().resolve(parts[1]).toFile();
                    jars.add(jar);
                    Jars.add(jar);
                    break;
                default:
                    throw new IOException("fatwood-node said: " + line);
            }
        }
        return "fatwood-node ended with status " + node.waitForEnd();
    }

    void hangUp() { node.hangUp(); }

    private void answer(Listener listener, String question) throws IOException {
        byte[] answer;
        try {
            answer = question.equals("encoding")
                ? System.getProperty("sun.jnu.encoding", "").getBytes(StandardCharsets.UTF_8)
                : listener.hear("ask", question);
        } catch (Exception | LinkageError error) {
            Throwable cause = error instanceof IOException || error.getCause() == null ? error : error.getCause();
            String text = cause.getClass() == IOException.class ? cause.getMessage() : cause.toString();
            byte[] bytes = String.valueOf(text).getBytes(StandardCharsets.UTF_8);
            node.answer(-bytes.length, bytes);
            return;
        }
        node.answer(answer.length, answer);
    }
}

package fatwood;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.StandardOpenOption;
import java.util.Timer;
import java.util.TimerTask;
import org.apache.spark.SparkConf;

/**
 * Passes nodes' reports to the submitting fatwood, as lines of "application, executor, host, JSON" between tabs:
 * through a file that it follows or, from a driver on another machine, through shared storage.
 */
final class Events {
    private static final long MILLISECONDS_BETWEEN_WRITES = 3000;

    private final Path file;
    private final Storage storage;
    private final String folder;
    private final StringBuilder unwritten = new StringBuilder();
    private long lastWrite;
    private Timer timer;

    Events(SparkConf conf) throws IOException {
        String jobFolder = conf.get(Settings.JOB_FOLDER, "");
        file = jobFolder.isEmpty() ? null : Paths.get(jobFolder, "events");
        folder = conf.get(Settings.REPORTS, "");
        storage = folder.isEmpty() ? null : new Storage(conf.get(Settings.STAGING), conf);
    }

    /** Whether a fatwood on this machine is reading along. */
    boolean isWatched() { return file != null; }

    /** As a string of JSON. */
    static String quoted(String text) {
        StringBuilder json = new StringBuilder("\"");
        for (char letter : text.toCharArray()) {
            json.append(
                letter < ' ' || letter == '"' || letter == '\\' ? String.format("\\u%04x", (int) letter) : letter);
        }
        return json.append('"').toString();
    }

    /** A "note" says in words what an "event" says in JSON, for the driver's log where nobody reads along. */
    synchronized void add(String kind, String application, String executor, String host, String text)
        throws IOException {
        String line = String.join("\t", application, executor, host, text) + "\n";
        if (kind.equals("note")) {
            if (!isWatched()) {
                String role = executor.equals("driver") ? executor : "executor " + executor;
                System.err.printf("fatwood: %s (%s) %s%n", host, role, text.replace('\t', '\n'));
            }
        } else if (isWatched()) {
            Files.write(file, line.getBytes(StandardCharsets.UTF_8), StandardOpenOption.APPEND);
        } else if (storage != null && !text.endsWith("\"event\":\"progress\"}")) {
            if (unwritten.length() == 0) {
                flushSoon();
            }
            unwritten.append(line);
        }
    }

    /** An object store cannot append, so each batch is a file, and their names keep them in order. */
    synchronized void flush() {
        if (unwritten.length() == 0) {
            return;
        }
        byte[] lines = unwritten.toString().getBytes(StandardCharsets.UTF_8);
        unwritten.setLength(0);
        lastWrite = Math.max(lastWrite + 1, System.currentTimeMillis());
        try {
            storage.create();
            storage.write(folder + "/" + lastWrite, new ByteArrayInputStream(lines));
        } catch (IOException error) {
            System.err.println("fatwood: warning: cannot save the nodes' reports: " + error);
        }
    }

    private void flushSoon() {
        if (timer == null) {
            timer = new Timer("fatwood-reports", true);
        }
        timer.schedule(new TimerTask() {
            @Override
            public void run() {
                flush();
            }
        }, MILLISECONDS_BETWEEN_WRITES);
    }
}

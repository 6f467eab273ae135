package fatwood;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URISyntaxException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.api.plugin.DriverPlugin;
import org.apache.spark.api.plugin.PluginContext;

/** Serves the environment to executors, passes their reports on, and decides what one's failed set-up costs. */
final class DriverSide implements DriverPlugin {
    private static final String LIBRARY_PATH = "spark.executor.extraLibraryPath";
    private static final int SECONDS_TO_REBUILD = 100;
    private static final int SECONDS_TO_STOP = 15;

    private final CountDownLatch started = new CountDownLatch(1);
    private final AtomicBoolean ending = new AtomicBoolean();
    private final Set<String> replacedLayers = new HashSet<>();
    private final Map<String, String> publicKeys = new HashMap<>();
    private SparkContext context;
    private SparkConf conf;
    private EnvironmentSource environment;
    private Events events;
    private Roster roster;

    @Override
    public Map<String, String> init(SparkContext context, PluginContext plugin) {
        this.context = context;
        conf = context.conf();
        String launcher = "./fatwood-env";
        try {
            if (conf.contains(Settings.ENVIRONMENT)) {
                environment = EnvironmentSource.at(conf.get(Settings.ENVIRONMENT), conf);
                events = new Events(conf);
                Jars.prepareDriver(context);
            } else {
                setUpHere(context, launcher);
            }
            // In local mode the working directory is the user's own, so the launcher lies elsewhere.
            if (context.isLocal()) {
                File parent =
                    events.isWatched() ? new File(conf.get(Settings.JOB_FOLDER)) : DriverSetUp.temporaryFolder();
                launcher = new File(parent, "fatwood-env-" + UUID.randomUUID()).getAbsolutePath();
            } else if (!context.master().equals("yarn")) {
                shipOwnJar(context);
            }
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
        roster = Roster.start(context, this::warn);
        conf.set(Settings.PYTHON, launcher + "/python");
        conf.set(Settings.RUN, launcher + "/run");
        return Collections.singletonMap(ExecutorSide.LAUNCHER_FOLDER, launcher);
    }

    private void setUpHere(SparkContext context, String launcher) {
        boolean isCalledByPython =
            Arrays.stream(new Throwable().getStackTrace()).anyMatch(frame -> frame.getClassName().startsWith("py4j."));
        if (isCalledByPython && !DriverSetUp.isDone()) {
            throw new IllegalStateException("fatwood: the driver's Python did not enter the environment. Start the job "
                + "with spark-submit, and keep the exported spark.submit.pyFiles: --py-files replaces it");
        }
        DriverSetUp setUp = DriverSetUp.once(conf);
        environment = setUp.source;
        events = setUp.events;
        Jars.prepareDriver(context, setUp.jars());
        // Among the exported settings, this would replace the cluster's own value.
        String libraries = conf.get(LIBRARY_PATH, "");
        conf.set(LIBRARY_PATH, (libraries.isEmpty() ? "" : libraries + ":") + launcher + "/libraries");
    }

    @Override
    public void shutdown() {
        events.flush();
    }

    /** A job that sets spark.jars in its code drops our jar from the list, and its executors could not start. */
    private void shipOwnJar(SparkContext context) {
        try {
            File jar = new File(Plugin.class.getProtectionDomain().getCodeSource().getLocation().toURI());
            if (!conf.get(Jars.INITIAL_JARS, "").contains("/" + jar.getName())) {
                Jars.sendAtStart(context, jar.toURI());
            }
        } catch (URISyntaxException error) {
            throw new IllegalStateException(error);
        }
    }

    @Override
    public void registerMetrics(String application, PluginContext plugin) {
        started.countDown();
    }

    /** A message is the executor's id, its host, a kind, and the rest of fatwood-node's line. */
    @Override
    public Object receive(Object message) throws IOException, InterruptedException, GeneralSecurityException {
        String[] parts = (String[]) message;
        Roster.requireKnown(context, parts[0]);
        switch (parts[2]) {
            case "ask":
                return answer(parts[0], parts[1], parts[3].split(" "));
            case "event":
            case "note":
                report(parts[2], parts[0], parts[1], parts[3]);
                return new byte[0];
            case "begins":
                roster.setUpBegins(parts[0], parts[1]);
                return new byte[0];
            case "ends":
                roster.setUpEnds(parts[0]);
                return new byte[0];
            case "failed":
                // Before the first task, the fault is likely the environment's own, and no work is lost.
                if (roster.hasRunTask()) {
                    roster.drop(parts[0], parts[1], parts[3].replace('\t', '\n'));
                } else {
                    endJob(parts[0], parts[1], parts[3]);
                }
                return new byte[0];
            default:
                throw new IOException("unknown message " + parts[2]);
        }
    }

    private byte[] answer(String executor, String host, String[] question)
        throws IOException, InterruptedException, GeneralSecurityException {
        switch (question[0]) {
            case "host":
                return host.getBytes(StandardCharsets.UTF_8);
            case "secret":
                // Anyone can claim an executor's id, but the executor itself asks as soon as it has one.
                if (!publicKeys.computeIfAbsent(executor, first -> question[2]).equals(question[2])) {
                    throw new IOException("another process has asked for the secrets as executor " + executor);
                }
                return Seal.close(Secrets.value(question[1]), question[2]);
            default:
                if (question[0].equals("replace") && events.isWatched()) {
                    replaceLayer(executor, host, question[1]);
                    return new byte[0];
                }
                return environment.answer(question);
        }
    }

    private void report(String kind, String executor, String host, String text) throws IOException {
        events.add(kind, conf.get("spark.app.id", ""), executor, host, text);
    }

    private void warn(String executor, String host, String message) {
        try {
            report("event", executor, host, "{\"event\":\"dropped\",\"message\":" + Events.quoted(message) + "}");
            if (events.isWatched()) {
                return;
            }
        } catch (IOException unsaved) {
            System.err.println("fatwood: warning: cannot save a node's report: " + unsaved);
        }
        Roster.print(executor, host, message);
    }

    /** The submitting fatwood builds a layer again when it is gone. */
    private void replaceLayer(String executor, String host, String id) throws IOException, InterruptedException {
        Path layer = Paths.get(environment.layer(id));
        if (!replacedLayers.add(id)) {
            return;
        }
        Files.deleteIfExists(layer);
        report("event", executor, host, "{\"event\":\"damaged\",\"layer\":\"" + id + "\"}");
        for (int tenths = 0; tenths < 10 * SECONDS_TO_REBUILD && !Files.exists(layer); tenths++) {
            Thread.sleep(100);
        }
    }

    /** Only an exit ends the job with a status: the master relaunches failed executors without limit. */
    private void endJob(String executor, String host, String cause) throws IOException {
        roster.setUpEnds(executor);
        if (ending.getAndSet(true)) {
            return;
        }
        report("event", executor, host, "{\"event\":\"ending\"}");
        events.flush();
        System.err.printf(
            "fatwood: set-up failed on %s (executor %s): %s%n", host, executor, cause.replace('\t', '\n'));
        // Exiting while the context is still starting leaves its executors running.
        inBackground(started, () -> System.exit(1));
        inBackground(new CountDownLatch(1), () -> Runtime.getRuntime().halt(1));
    }

    private static void inBackground(CountDownLatch awaited, Runnable action) {
        Thread thread = new Thread(() -> {
            try {
                awaited.await(SECONDS_TO_STOP, TimeUnit.SECONDS);
            } catch (InterruptedException interrupted) {
                Thread.currentThread().interrupt();
            }
            action.run();
        }, "fatwood-exit");
        thread.setDaemon(true);
        thread.start();
    }
}

package fatwood.inspect;

import fatwood.Roster;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.apache.spark.SparkEnv;
import org.apache.spark.SparkFiles;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.api.java.function.Function;
import org.apache.spark.storage.StorageStatus;

/**
 * Runs a fatwood-node command in an application that is already running, to which no plugin can be added. It uses
 * tasks of the JVM, because the workers' Python may be what is broken. {@code import fatwood} calls it.
 *
 * <p>An answer is "id, host, failure, output" between tabs.
 */
public final class SessionInspection {
    private static final String DESCRIPTION = "spark.job.description";
    private static final long FIRST_PAUSE_MILLIS = 250;
    private static final long LONGEST_PAUSE_MILLIS = 8000;

    public String askDriver(String order) { return answer(Roll.DRIVER, order, ""); }

    /** Returns the address of a new {@link Attachment}. */
    public String attach(JavaSparkContext context, String secrets) { return Attachment.serve(context.sc(), secrets); }

    /** An empty map, which has an executor carry out the order before its first Python task. */
    public Map<String, String> workerVariables(String attachment, boolean hasSecrets, String order) {
        return new WorkerVariables(attachment, hasSecrets, order);
    }

    /**
     * The command gets the secrets of the attachment, if one is named. An executor that takes no task within the time
     * is listed with a failure of "busy", and one that is kept from tasks with "dropped".
     */
    public List<String> askExecutors(JavaSparkContext context, String order, String attachment, int seconds)
        throws InterruptedException {
        String description = context.getLocalProperty(DESCRIPTION);
        context.setLocalProperty(DESCRIPTION, "fatwood");
        try {
            return gather(context, new Task(order, attachment), System.nanoTime() + TimeUnit.SECONDS.toNanos(seconds));
        } finally {
            context.setLocalProperty(DESCRIPTION, description);
        }
    }

    /** Spark deals a job's first tasks out in turn, so one round reaches every executor that has a core free. */
    private static List<String> gather(JavaSparkContext context, Task task, long deadline) throws InterruptedException {
        Map<String, String> answers = new HashMap<>();
        Roster roster = Roster.of(context.sc());
        for (long pause = FIRST_PAUSE_MILLIS;; pause = Math.min(2 * pause, LONGEST_PAUSE_MILLIS)) {
            int tasks = Math.max(1, executorHosts().size());
            for (String answer : context.parallelize(Collections.nCopies(tasks, 0), tasks).map(task).collect()) {
                answers.put(answer.substring(0, answer.indexOf('\t')), answer);
            }
            Map<String, String> unheard = executorHosts();
            unheard.forEach((id, host) -> {
                if (roster.isDropped(id)) {
                    answers.put(id, String.join("\t", id, host, "dropped", ""));
                }
            });
            unheard.keySet().removeAll(answers.keySet());
            if (unheard.isEmpty() || System.nanoTime() - deadline >= 0) {
                unheard.forEach((id, host) -> answers.put(id, String.join("\t", id, host, "busy", "")));
                return new ArrayList<>(answers.values());
            }
            Thread.sleep(pause);
        }
    }

    private static Map<String, String> executorHosts() {
        Map<String, String> hosts = new HashMap<>();
        for (StorageStatus status : SparkEnv.get().blockManager().master().getStorageStatus()) {
            hosts.put(status.blockManagerId().executorId(), status.blockManagerId().host());
        }
        hosts.remove(Roll.DRIVER);
        return hosts;
    }

    /** Returns what the command printed. */
    static String run(String id, String order, Map<String, String> secrets) throws Exception {
        Map<String, String> facts = JvmFacts.of(SparkEnv.get().conf(), id);
        facts.putAll(secrets);
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        NodeCall.answer(new File(SparkFiles.getRootDirectory(), "fatwood-inspection"),
            order.getBytes(StandardCharsets.UTF_8), facts, output::write);
        return new String(output.toByteArray(), StandardCharsets.UTF_8);
    }

    private static String answer(String id, String order, String attachment) {
        String output = "";
        String failure = "";
        try {
            output = run(id, order, Attachment.secretsAt(attachment));
        } catch (Exception error) {
            failure = NodeCall.describe(error).replaceAll("\\s+", " ");
        }
        return String.join("\t", id, NodeCall.host(), failure, output);
    }

    /** Runs the command once on an executor, however many of these tasks land there. */
    private static final class Task implements Function<Integer, String> {
        private static final long serialVersionUID = 1;
        private static UUID lastAsked;
        private static String lastAnswer;

        private final UUID question = UUID.randomUUID();
        private final String order;
        private final String attachment;

        Task(String order, String attachment) {
            this.order = order;
            this.attachment = attachment;
        }

        @Override
        public String call(Integer unused) {
            synchronized (Task.class) {
                if (!question.equals(lastAsked)) {
                    String id = SparkEnv.get().executorId();
                    lastAnswer = answer(id.equals(Roll.DRIVER) ? "local" : id, order, attachment);
                    lastAsked = question;
                }
                return lastAnswer;
            }
        }
    }
}

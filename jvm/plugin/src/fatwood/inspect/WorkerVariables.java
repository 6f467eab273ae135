package fatwood.inspect;

import java.util.HashMap;
import java.util.Map;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskKilledException;

/**
 * The variables that an attached session gives its Python workers. Spark packs them into each task that runs Python,
 * so unpacking them is the one moment at which our code runs on an executor that came late. It is set up then, and adds
 * the secrets, which the task does not hold.
 */
final class WorkerVariables extends HashMap<String, String> {
    private static final long serialVersionUID = 1;
    private static final Map<String, Map<String, String>> SECRETS_BY_ATTACHMENT = new HashMap<>();
    private static String failure;

    private final String attachment;
    private final boolean hasSecrets;
    private final String order;

    WorkerVariables(String attachment, boolean hasSecrets, String order) {
        this.attachment = attachment;
        this.hasSecrets = hasSecrets;
        this.order = order;
    }

    private Object readResolve() {
        Map<String, String> variables = new HashMap<>(this);
        if (!SparkEnv.get().executorId().equals(Roll.DRIVER)) {
            variables.putAll(setUpOnce());
        }
        return variables;
    }

    /** Spark runs a killed task again elsewhere, and does not count that against it. */
    private Map<String, String> setUpOnce() {
        synchronized (WorkerVariables.class) {
            if (failure == null && !SECRETS_BY_ATTACHMENT.containsKey(attachment)) {
                try {
                    Map<String, String> secrets = Attachment.secretsAt(hasSecrets ? attachment : "");
                    SessionInspection.run(SparkEnv.get().executorId(), order, secrets);
                    SECRETS_BY_ATTACHMENT.put(attachment, secrets);
                } catch (InterruptedException cancelled) {
                    throw new TaskKilledException("it was cancelled");
                } catch (Exception error) {
                    Attachment.reportFailure(attachment, NodeCall.describe(error));
                    failure = NodeCall.describe(error);
                }
            }
            if (failure != null) {
                throw new TaskKilledException("fatwood could not set up its executor");
            }
            return SECRETS_BY_ATTACHMENT.get(attachment);
        }
    }
}
